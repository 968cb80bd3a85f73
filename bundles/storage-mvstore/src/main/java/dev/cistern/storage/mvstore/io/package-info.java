/** Checksummed files, disk space, the folder lock and storage errors. */
@NullMarked
package dev.cistern.storage.mvstore.io;

import org.jspecify.annotations.NullMarked;
