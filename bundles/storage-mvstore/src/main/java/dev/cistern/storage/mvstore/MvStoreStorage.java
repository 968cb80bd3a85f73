package dev.cistern.storage.mvstore;

import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.common.threads.PeriodicTask;
import dev.cistern.storage.mvstore.io.FolderLock;
import dev.cistern.storage.mvstore.recovery.LogRepairer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Keeps logs in MVStore files, and runs their upkeep on one thread. */
@Component(service = LogStorage.class)
public final class MvStoreStorage implements LogStorage, AutoCloseable {
    private static final long UPKEEP_PERIOD_MILLIS = 1000;

    private final Set<SegmentedLog> logs = ConcurrentHashMap.newKeySet();
    private final PeriodicTask upkeep = new PeriodicTask(
            "cistern-upkeep", Duration.ofMillis(UPKEEP_PERIOD_MILLIS), () -> logs.forEach(SegmentedLog::keepUp));

    @Override
    public ChangeLog open(Path folder, LogOptions options) {
        SegmentedLog log = SegmentedLog.open(folder, options, InstantSource.system(), logs::remove);
        logs.add(log);
        return log;
    }

    @Override
    public RepairResult repair(Path folder, String logId, boolean restored) {
        try (FolderLock lock = FolderLock.acquire(folder)) {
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
        upkeep.close();
    }
}
