package dev.cistern.api.cluster;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.Deployment;
import dev.cistern.api.rows.KeptRows;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** The runtime of this installation, as the cluster sees it. Thread-safe. */
@ConsumerType
public interface LocalNode {
    /** How much of a store's work a member can do, from least to most. */
    enum Readiness {
        NONE,
        /** It has what capture needs, but has been retrying for some time. Another member may be able to reach the source. */
        RETRYING,
        CAPTURE,
        CAPTURE_AND_SINKS
    }

    Path etc();

    /** The parent of the logs' folders. */
    Path data();

    /** Returns the service that acts on this member's own stores and sinks. */
    Administration administration();

    /** Returns whether the bundles and the settings here allow a store to run. It does not wait. */
    Readiness readiness(String store);

    /** Empty while a store's kept rows are not open. */
    Optional<KeptRows> rows(String store);

    /** Empty until Karaf's features service is running. */
    Optional<Deployment> deployment();

    /** Brings a store and its sinks in line with its files and its {@link Replica}. */
    void reloadStore(String store);

    /** Applies a file in {@code etc/} that another member has changed. */
    void reloadFile(String fileName);
}
