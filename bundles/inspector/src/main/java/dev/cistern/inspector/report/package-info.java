/** The reports on events, on transactions and on the whole. */
@NullMarked
package dev.cistern.inspector.report;

import org.jspecify.annotations.NullMarked;
