package dev.cistern.storage.mvstore;

import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogReplica;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.Replicator;
import dev.cistern.common.threads.PeriodicTask;
import dev.cistern.storage.mvstore.index.LogIndex;
import dev.cistern.storage.mvstore.io.FolderLock;
import dev.cistern.storage.mvstore.recovery.LogRepairer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Stores logs in MVStore files. Retention, rewriting and indexing each have one thread for all open logs. Thread-safe. */
@Component(service = LogStorage.class)
public final class MvStoreStorage implements LogStorage, AutoCloseable {
    private static final Duration MAINTENANCE_INTERVAL = Duration.ofSeconds(1);

    private final Set<SegmentedLog> logs = ConcurrentHashMap.newKeySet();
    private final PeriodicTask maintenance =
            new PeriodicTask("cistern-upkeep", MAINTENANCE_INTERVAL, () -> logs.forEach(SegmentedLog::runMaintenance));

    private final PeriodicTask rewriting = new PeriodicTask(
            "cistern-rewrite", MAINTENANCE_INTERVAL, () -> logs.forEach(SegmentedLog::rewriteNextSegment));
    private final IndexThrottle throttle = new IndexThrottle(
            System::nanoTime,
            () -> logs.stream().mapToLong(SegmentedLog::nextOffset).sum(),
            Runtime.getRuntime().availableProcessors());
    private final PeriodicTask indexing =
            new PeriodicTask("cistern-index", MAINTENANCE_INTERVAL, () -> throttle.run(this::indexEachLog));

    @Override
    public ChangeLog open(Path folder, LogOptions options) {
        SegmentedLog log = SegmentedLog.open(folder, options, InstantSource.system(), logs::remove);
        logs.add(log);
        return log;
    }

    @Override
    public LogReplica openReplica(Path folder, LogOptions options, String logId, Replicator replicator) {
        SegmentedLog log = SegmentedLog.open(folder, logId, options, InstantSource.system(), logs::remove);
        try {
            LogReplica replica = log.replicateWith(replicator);
            logs.add(log);
            return replica;
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    @Override
    public RepairResult repair(Path folder, String logId, boolean restored) {
        try (FolderLock lock = FolderLock.acquire(folder)) {
            LogIndex.deleteIn(lock.folder());
            return LogRepairer.repair(lock.folder(), logId, restored, System.currentTimeMillis());
        }
    }

    @Override
    public void delete(Path folder) {
        FolderLock.acquire(folder).deleteFolder();
    }

    @Deactivate
    @Override
    public void close() {
        logs.forEach(SegmentedLog::close);
        maintenance.close();
        rewriting.close();
        indexing.close();
    }

    /** Builds one index file for each log that needs one, and returns whether any did. */
    private boolean indexEachLog() {
        boolean built = false;
        for (SegmentedLog log : logs) {
            built |= log.buildIndexFile();
        }
        return built;
    }
}
