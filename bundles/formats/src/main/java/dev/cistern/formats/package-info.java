/** Renders records as JSON, straight from their stored bytes. */
@NullMarked
package dev.cistern.formats;

import org.jspecify.annotations.NullMarked;
