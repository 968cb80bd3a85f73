/** The MySQL reader's entry points: the provider, the check of a source, and the choice of the start position. */
@NullMarked
package dev.cistern.reader.mysql;

import org.jspecify.annotations.NullMarked;
