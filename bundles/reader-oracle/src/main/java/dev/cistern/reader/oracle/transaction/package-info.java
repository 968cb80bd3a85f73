/** Assembles redo rows into committed row changes, without knowledge of any table's columns. */
@NullMarked
package dev.cistern.reader.oracle.transaction;

import org.jspecify.annotations.NullMarked;
