package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogStatus;
import dev.cistern.runtime.lifecycle.RunStatus;
import dev.cistern.runtime.rows.KeptRowsSummary;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a store at one moment, from which its status is put together.
 *
 * @param warnings the warnings that come from none of these parts
 */
record StoreReport(
        StoreLog log,
        @Nullable RunningCapture capture,
        RunStatus runStatus,
        List<String> warnings,
        Map<String, Long> probedMetrics) {
    StoreStatus toStatus(String name, Map<String, String> settings, String settingsVersion) {
        ChangeLog open = log.current();
        LogStatus logStatus = open == null ? null : open.status();
        Optional<SnapshotStatus> snapshot = open == null || logStatus == null
                ? Optional.empty()
                : RunningCapture.snapshotOf(open, capture, logStatus.nextOffset());
        KeptRows rows = log.rows();
        List<KeptTable> keptTables = rows == null ? List.of() : rows.tables();
        List<String> allWarnings = Stream.of(
                        warnings.stream(),
                        snapshot.map(SnapshotStatus::error).stream(),
                        capture == null ? Stream.<String>empty() : capture.health().warnings().stream(),
                        logStatus == null ? Stream.<String>empty() : logStatus.warnings().stream())
                .flatMap(Function.identity())
                .toList();
        return new StoreStatus(
                name,
                log.replica().flatMap(Replica::leader).orElse(null),
                open == null ? null : open.id(),
                runStatus.state(),
                runStatus.error(),
                allWarnings,
                logStatus == null ? null : logStatus.firstOffset(),
                logStatus == null ? null : logStatus.nextOffset(),
                logStatus == null ? null : logStatus.position(),
                capture != null && runStatus.state() == StoreState.RUNNING
                        ? capture.health().lagMillis()
                        : null,
                logStatus == null ? null : logStatus.sizeBytes(),
                logStatus == null ? null : logStatus.freeBytes(),
                capture != null && capture.reportsMetrics() ? capture.health().metrics() : probedMetrics,
                logStatus == null ? null : logStatus.index(),
                snapshot.orElse(null),
                KeptRowsSummary.status(keptTables, () -> requireNonNull(rows).sizeBytes()),
                KeptRowsSummary.names(KeptRowsSummary.repairing(keptTables)),
                settings,
                settingsVersion);
    }
}
