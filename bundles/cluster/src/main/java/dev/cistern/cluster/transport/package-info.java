/** Calls between members, over the same mutually authenticated gRPC server as Raft's own traffic. */
@NullMarked
package dev.cistern.cluster.transport;

import org.jspecify.annotations.NullMarked;
