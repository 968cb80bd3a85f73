/**
 * The log on H2's MVStore. This package opens logs and reads them. {@code write} appends to a log, {@code segment}
 * defines the stored formats, {@code recovery} handles crashes and damage, and {@code retention} frees space.
 */
@NullMarked
package dev.cistern.storage.mvstore;

import org.jspecify.annotations.NullMarked;
