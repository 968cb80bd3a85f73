package dev.cistern.runtime.cluster;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.ClusterAdministration;
import dev.cistern.api.admin.ClusterStatus;
import dev.cistern.api.cluster.Cluster;
import dev.cistern.runtime.services.Membership;
import java.util.List;

/** Manages the cluster's members, and explains why not if this is a single machine or the cluster is not running. */
public record Members(Membership membership) implements ClusterAdministration {
    @Override
    public ClusterStatus status() {
        return membership
                .running()
                .map(Cluster::status)
                .orElseGet(() -> membership
                        .problem()
                        .map(problem -> new ClusterStatus(null, false, problem.getMessage(), List.of()))
                        .orElse(ClusterStatus.SINGLE_MACHINE));
    }

    @Override
    public void remove(String member) {
        membership
                .require()
                .orElseThrow(() -> CisternException.conflict(
                        "This installation is a single machine",
                        "Set CISTERN_CLUSTER to make it a member of a cluster"))
                .remove(member);
    }

    @Override
    public void shareFeature(String feature, boolean installed) {
        membership.running().ifPresent(cluster -> cluster.shareFeature(feature, installed));
    }
}
