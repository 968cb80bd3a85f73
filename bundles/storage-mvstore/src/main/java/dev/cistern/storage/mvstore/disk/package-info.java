/** Everything that has a stored format. docs/storage.md describes it. */
@NullMarked
package dev.cistern.storage.mvstore.disk;

import org.jspecify.annotations.NullMarked;
