/** One Raft group on Apache Ratis, whatever it replicates: its life on this member, its entries, and its snapshots. */
@NullMarked
package dev.cistern.cluster.raft;

import org.jspecify.annotations.NullMarked;
