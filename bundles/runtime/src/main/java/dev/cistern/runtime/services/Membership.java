package dev.cistern.runtime.services;

import dev.cistern.api.CisternException;
import dev.cistern.api.cluster.Cluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether this installation is a single machine or a member of a cluster, whose bundle may be stopped. Thread-safe. */
public final class Membership {
    public static final Membership SINGLE_MACHINE = new Membership(null);

    /** Why the cluster is not there; null on a single machine. */
    private volatile @Nullable CisternException absence;

    private volatile @Nullable Cluster cluster;

    private Membership(@Nullable CisternException absence) {
        this.absence = absence;
    }

    /** A member's logs must never be written outside its cluster, so its folder counts even if the variable is not set. */
    public static Membership of(@Nullable String clusterVariable, Path data) {
        if (clusterVariable != null && !clusterVariable.isBlank()) {
            return new Membership(MissingBundleErrors.cluster());
        }
        Path folder = data.resolve(Cluster.FOLDER);
        return Files.exists(folder)
                ? new Membership(CisternException.retry(
                        data + " belongs to a member of a cluster, and CISTERN_CLUSTER is not set",
                        "Set it and restart Cistern; or, if the other members are gone for good, delete " + folder
                                + " and restart"))
                : SINGLE_MACHINE;
    }

    public boolean isClustered() {
        return absence != null;
    }

    /** Empty on a single machine, and while a member's cluster is not running. */
    public Optional<Cluster> running() {
        return Optional.ofNullable(cluster);
    }

    /** Present if this is a member whose cluster is not running. */
    public Optional<CisternException> problem() {
        return cluster == null ? Optional.ofNullable(absence) : Optional.empty();
    }

    /** Empty on a single machine. Throws if this is a member whose cluster is not running. */
    public Optional<Cluster> require() {
        Cluster current = cluster;
        CisternException reason = absence;
        if (current == null && reason != null) {
            throw reason;
        }
        return Optional.ofNullable(current);
    }

    public void started(Cluster started) {
        cluster = started;
    }

    public void stopped(CisternException reason) {
        absence = reason;
        cluster = null;
    }
}
