/** The settings of stores and sinks: their files, their parsing and their validation. */
@NullMarked
package dev.cistern.runtime.config;

import org.jspecify.annotations.NullMarked;
