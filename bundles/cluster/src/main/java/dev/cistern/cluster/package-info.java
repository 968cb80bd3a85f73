/** Makes an installation a member of a cluster. One Raft group holds the settings, and each store has another. Apache Ratis elects their leaders, replicates their entries and changes their members. */
@NullMarked
package dev.cistern.cluster;

import org.jspecify.annotations.NullMarked;
