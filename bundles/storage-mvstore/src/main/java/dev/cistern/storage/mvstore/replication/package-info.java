/** A log in a cluster. Its changes are encoded and sent through the cluster, and every member applies them to its own segments. This package knows nothing of Raft. */
@NullMarked
package dev.cistern.storage.mvstore.replication;

import org.jspecify.annotations.NullMarked;
