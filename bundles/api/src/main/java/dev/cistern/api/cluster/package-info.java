/** What the runtime and the feature {@code cistern-cluster} need of each other. A single machine uses none of it but {@link dev.cistern.api.cluster.Leadership#SOLE}. */
@Export
@Version("1.0.0")
@NullMarked
package dev.cistern.api.cluster;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
