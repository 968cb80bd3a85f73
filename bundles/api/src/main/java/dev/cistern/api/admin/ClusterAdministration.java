package dev.cistern.api.admin;

import org.osgi.annotation.versioning.ProviderType;

/** Manages the members of a cluster, under the same rules for failures, threads and authorisation as {@link Administration}. */
@ProviderType
public interface ClusterAdministration {
    ClusterStatus status();

    /** Removes a member. Its stores move to the others, and its copies no longer count. */
    void remove(String member);

    /** Makes the other members install or uninstall a feature, also those that join later. On a single machine it does nothing. */
    void shareFeature(String feature, boolean installed);
}
