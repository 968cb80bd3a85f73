package dev.cistern.api.cluster;

import org.osgi.annotation.versioning.ProviderType;

/** The service that makes this installation a member of the cluster that its environment describes. */
@ProviderType
public interface ClusterProvider {
    /** Starts to take part, without waiting for other members. Fails if the environment is not valid. */
    Cluster start(LocalNode node);
}
