/** The reports of the {@code events}, {@code transactions} and {@code summary} commands. */
@NullMarked
package dev.cistern.inspector.report;

import org.jspecify.annotations.NullMarked;
