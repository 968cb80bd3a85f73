/**
 * Applies a store's filter over time: which tables are captured, which columns stay hidden, and which patterns are
 * mistaken.
 */
@NullMarked
package dev.cistern.runtime.filter;

import org.jspecify.annotations.NullMarked;
