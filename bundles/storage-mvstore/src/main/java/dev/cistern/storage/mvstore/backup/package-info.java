/** Copies an open log into a backup. */
@NullMarked
package dev.cistern.storage.mvstore.backup;

import org.jspecify.annotations.NullMarked;
