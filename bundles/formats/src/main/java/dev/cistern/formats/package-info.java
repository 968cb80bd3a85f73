/** Renders records as JSON directly from their stored bytes, without building row objects. */
@NullMarked
package dev.cistern.formats;

import org.jspecify.annotations.NullMarked;
