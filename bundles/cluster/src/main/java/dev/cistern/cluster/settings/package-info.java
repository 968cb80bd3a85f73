/** The Raft group that holds the members, the list of stores with their leaders, and the files of stores and sinks in {@code etc/}. */
@NullMarked
package dev.cistern.cluster.settings;

import org.jspecify.annotations.NullMarked;
