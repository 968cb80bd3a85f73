/** Opens a log after a crash, verifies it, and repairs it. */
@NullMarked
package dev.cistern.storage.mvstore.recovery;

import org.jspecify.annotations.NullMarked;
