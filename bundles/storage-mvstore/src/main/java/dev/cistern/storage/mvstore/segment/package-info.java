/** The stored formats: blocks, segment files, checkpoints and the manifest. */
@NullMarked
package dev.cistern.storage.mvstore.segment;

import org.jspecify.annotations.NullMarked;
