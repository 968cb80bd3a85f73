/** The Raft group of each store: this member's copy of its log and kept rows, and which member should lead it. */
@NullMarked
package dev.cistern.cluster.stores;

import org.jspecify.annotations.NullMarked;
