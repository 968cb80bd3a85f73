package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.runtime.config.StoreFiles;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One repair of a store's log. It runs on the thread that created this object, without the store's lock. A repair may
 * take long, so another thread interrupts it when the storage bundle stops.
 */
final class LogRepair {
    private static final Logger LOG = LoggerFactory.getLogger(LogRepair.class);

    private final LogStorage storage;
    private final StoreFiles files;
    private final String logId;
    private final Thread thread = Thread.currentThread();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    LogRepair(LogStorage storage, StoreFiles files) {
        // An empty folder may be a volume that is not mounted, so it must not be repaired into a new log.
        if (!files.hasLog()) {
            throw CisternException.conflict(
                    "There is no log in " + files.logFolder(), "Mount or restore it, or correct CISTERN_DATA");
        }
        this.storage = storage;
        this.files = files;
        logId = files.readMetadata().logId();
    }

    RepairResult run(boolean restored) {
        try {
            RepairResult repair = storage.repair(files.logFolder(), logId, restored);
            repair.findings().forEach(finding -> LOG.warn("Store {} is repaired: {}", files.name(), finding));
            return repair;
        } finally {
            ended.complete(true);
        }
    }

    /** Interrupts the repair and waits for it to end, unless the given storage is the one that the repair uses. */
    void cancelUnlessUsing(Optional<LogStorage> present) {
        if (!ended.isDone() && !present.equals(Optional.of(storage))) {
            thread.interrupt();
            ended.join();
        }
    }
}
