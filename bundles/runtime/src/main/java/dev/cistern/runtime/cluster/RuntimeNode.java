package dev.cistern.runtime.cluster;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.Deployment;
import dev.cistern.api.cluster.LocalNode;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.runtime.config.ConfigKind;
import dev.cistern.runtime.sink.Sinks;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Gives the cluster access to this member's stores and sinks. */
public record RuntimeNode(
        Stores stores, Sinks sinks, Administration administration, Supplier<Optional<Deployment>> deployments)
        implements LocalNode {
    private static final Duration MAX_RETRY_TIME = Duration.ofSeconds(25);

    @Override
    public Path etc() {
        return stores.etc().path();
    }

    @Override
    public Path data() {
        return stores.data();
    }

    @Override
    public Readiness readiness(String store) {
        if (stores.find(store).filter(Store::canCapture).isEmpty()) {
            return Readiness.NONE;
        }
        if (stores.find(store)
                .filter(found -> found.hasBeenRetryingFor(MAX_RETRY_TIME))
                .isPresent()) {
            return Readiness.RETRYING;
        }
        return sinks.canDeliverAll(store) ? Readiness.CAPTURE_AND_SINKS : Readiness.CAPTURE;
    }

    @Override
    public Optional<KeptRows> rows(String store) {
        return stores.find(store).flatMap(Store::openRows);
    }

    @Override
    public Optional<Deployment> deployment() {
        return deployments.get();
    }

    @Override
    public void reloadStore(String store) {
        stores.refresh(store);
    }

    @Override
    public void reloadFile(String fileName) {
        ConfigKind.STORE.ownerOf(fileName).ifPresent(stores::refresh);
        ConfigKind.SINK.ownerOf(fileName).ifPresent(sinks::refresh);
        if (fileName.startsWith("cistern.source-")) {
            stores.reloadClaims();
        }
    }
}
