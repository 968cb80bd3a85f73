package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.runtime.config.StoreFiles;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One repair of a store's log, on the thread that made it. It may take long, so storage that leaves cuts it short. */
final class LogRepair {
    private static final Logger LOG = LoggerFactory.getLogger(LogRepair.class);

    private final LogStorage storage;
    private final StoreFiles files;
    private final String logId;
    private final Thread thread = Thread.currentThread();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    LogRepair(LogStorage storage, StoreFiles files) {
        // An empty folder may be a volume that is not mounted, and must not become a new log.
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

    /** Waits for the end. */
    void cancelUnlessUsing(Optional<LogStorage> present) {
        if (!ended.isDone() && !present.equals(Optional.of(storage))) {
            thread.interrupt();
            ended.join();
        }
    }
}
