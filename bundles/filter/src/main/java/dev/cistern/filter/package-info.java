/** Allowlist and blocklist of tables and columns. */
@NullMarked
package dev.cistern.filter;

import org.jspecify.annotations.NullMarked;
