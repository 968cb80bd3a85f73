/** The log as a whole: opening, reading, consumers and upkeep. Its files are in {@code disk}, the way in is in {@code write}. */
@NullMarked
package dev.cistern.storage.mvstore;

import org.jspecify.annotations.NullMarked;
