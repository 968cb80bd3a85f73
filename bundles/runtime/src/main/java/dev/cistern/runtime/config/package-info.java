/** A store's settings: their file, their meaning and their checks. */
@NullMarked
package dev.cistern.runtime.config;

import org.jspecify.annotations.NullMarked;
