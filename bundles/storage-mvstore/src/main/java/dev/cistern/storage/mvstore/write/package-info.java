/** From appended transactions to synced commits. */
@NullMarked
package dev.cistern.storage.mvstore.write;

import org.jspecify.annotations.NullMarked;
