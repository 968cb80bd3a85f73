/** The write path: packs appended transactions into blocks, and commits and syncs them in groups. */
@NullMarked
package dev.cistern.storage.mvstore.write;

import org.jspecify.annotations.NullMarked;
