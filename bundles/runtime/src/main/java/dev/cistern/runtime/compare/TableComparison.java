package dev.cistern.runtime.compare;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.Row;
import dev.cistern.api.sink.CopyComparer;
import dev.cistern.api.sink.Differences;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.api.sink.SourceChunk;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.runtime.snapshot.AlignedReader;
import dev.cistern.runtime.snapshot.AlignedScan;
import dev.cistern.runtime.snapshot.ScanPosition;
import java.util.List;
import java.util.Optional;

/**
 * Compares one table, on the comparison's thread. Each chunk shows the source as of an offset, and the sink compares it
 * when its target is at that same offset. Writes to the source therefore cause no false difference.
 */
record TableComparison(
        ComparisonAttempt attempt,
        ComparisonProgress progress,
        SinkTasks tasks,
        ComparedSink sink,
        AlignedReader source,
        ListedTable table) {
    private static final int KEYS_PER_READ = 500;
    private static final long POLL_MILLIS = 100;

    /** Returns false if the source no longer has the table. */
    boolean run() throws InterruptedException {
        while (true) {
            awaitRepairs();
            Optional<AlignedScan> scan = source.scan(table.id());
            if (scan.isEmpty()) {
                return false;
            }
            if (compareRows(scan.get())) {
                break;
            }
            Thread.sleep(POLL_MILLIS);
        }
        if (progress.repair && progress.tableHasUnrepairedRows()) {
            repairBySnapshot();
        }
        return true;
    }

    /** A table that is known to differ is compared once it is repaired, from its start. */
    private void awaitRepairs() throws InterruptedException {
        while (source.isInSnapshot(table.id()) || sink.isRepairing(table.id())) {
            progress.restartTable(name());
            attempt.setWaitReason(name() + " is being loaded or repaired.");
            Thread.sleep(POLL_MILLIS);
        }
        attempt.setWaitReason(null);
    }

    /** Returns false if the scan must be opened again. */
    private boolean compareRows(AlignedScan scan) throws InterruptedException {
        ScanPosition start = scan.start();
        ScanPosition position = progress.positionIn(name()).orElse(null);
        if (position == null || !position.fingerprint().equals(start.fingerprint())) {
            progress.restartTable(name());
            attempt.save();
            tasks.runAtEndOfLog(source, writer -> comparerOf(writer).begin(scan.schema(), progress.matching()));
            position = start;
        }
        scan.awaitBarrier();
        while (!position.isEnd()) {
            AlignedScan.Step<Optional<Differences>> step = scan.read(
                            position, (offset, chunk) -> tasks.submit(offset, writer -> compare(chunk, writer)))
                    .orElse(null);
            if (step == null) {
                return false;
            }
            Differences found = step.result().orElse(null);
            if (found == null) {
                if (sink.isRepairing(table.id())) {
                    progress.restartTable(name());
                } else {
                    progress.restartTableByKey();
                }
                return false;
            }
            boolean repaired = progress.repair && found.isRepairableByKey() && repairByKey(scan, found);
            position = step.next();
            progress.advance(position, step.rows(), found, repaired);
            attempt.saveIfDue();
        }
        return true;
    }

    /**
     * Runs on the sink's thread, where the records before the chunk may just have started a repair. Returns empty if the
     * table starts again.
     */
    private Optional<Differences> compare(SourceChunk chunk, SinkWriter writer) {
        return sink.isRepairing(table.id())
                ? Optional.empty()
                : comparerOf(writer).compare(chunk, progress.matching(), progress.repair);
    }

    /** Returns false if the scan became invalid first. */
    private boolean repairByKey(AlignedScan scan, Differences found) throws InterruptedException {
        List<Row> keys = found.listed().stream()
                .map(row -> requireNonNull(row.sourceKey()))
                .toList();
        for (int done = 0; done < keys.size(); ) {
            Optional<Integer> corrected = scan.correct(
                    keys.subList(done, Math.min(keys.size(), done + KEYS_PER_READ)),
                    (offset, records) -> tasks.submit(offset, writer -> {
                        records.forEach(writer::write);
                        return writer;
                    }));
            if (corrected.isEmpty()) {
                return false;
            }
            done += corrected.get();
        }
        return true;
    }

    private void repairBySnapshot() throws InterruptedException {
        attempt.save();
        source.requestSnapshot(table);
        attempt.setWaitReason("A snapshot is repairing " + name() + ".");
        while (source.isInSnapshot(table.id())) {
            Thread.sleep(POLL_MILLIS);
        }
        tasks.runAtEndOfLog(source, writer -> {});
        attempt.setWaitReason(null);
        if (!source.hasSnapshotSucceeded(table.id())) {
            progress.fail("The snapshot that would repair " + name() + " did not finish. cdc:status shows why.");
        } else {
            progress.markTableRepaired();
        }
    }

    private String name() {
        return table.id().toString();
    }

    static CopyComparer comparerOf(SinkWriter writer) {
        return writer.comparer().orElseThrow();
    }
}
