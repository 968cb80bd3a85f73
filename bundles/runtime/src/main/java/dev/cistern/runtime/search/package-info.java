/** Finds records by table, key, op, transaction and time, and works out what the kept rows were at an earlier time. */
@NullMarked
package dev.cistern.runtime.search;

import org.jspecify.annotations.NullMarked;
