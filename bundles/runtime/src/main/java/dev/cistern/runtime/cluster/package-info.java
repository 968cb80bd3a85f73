/** The runtime's side of a cluster: which member takes each request, and what the cluster may ask of this one. */
@NullMarked
package dev.cistern.runtime.cluster;

import org.jspecify.annotations.NullMarked;
