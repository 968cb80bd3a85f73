package dev.cistern.runtime.config;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Settings;

/**
 * When a store takes snapshots by itself, and how fast it reads them.
 *
 * @param atStart whether a new store takes a snapshot of all of its tables
 * @param auto whether a table gets a snapshot when it is newly included or has a gap
 * @param ofNewTables whether a table gets a snapshot when it was created during capture, and its first rows were missed
 */
public record SnapshotPolicy(boolean atStart, boolean auto, boolean ofNewTables, long rowsPerSecond, long rowsPerRead) {
    static SnapshotPolicy of(Settings settings) {
        boolean atStart = settings.get(StoreKeys.START).equalsIgnoreCase("snapshot");
        return new SnapshotPolicy(
                atStart,
                settings.find(StoreKeys.SNAPSHOT_AUTO).orElse(atStart),
                settings.find(StoreKeys.SNAPSHOT_AUTO).orElse(true),
                settings.find(StoreKeys.SNAPSHOT_RATE).orElse(Long.MAX_VALUE),
                settings.get(StoreKeys.SNAPSHOT_CHUNK));
    }

    /** The error for a source whose reader does not support snapshots. */
    public static CisternException unsupported(Source source, String remedy) {
        return CisternException.invalid(
                "This " + source.scheme()
                        + ":// source has no snapshots, which need a server to query; docs/guides/snapshots.md lists the sources and settings that have them",
                remedy);
    }

    /** The same speed, for reads that only their owner requests. */
    public SnapshotPolicy withoutAutomaticSnapshots() {
        return new SnapshotPolicy(false, false, false, rowsPerSecond, rowsPerRead);
    }

    void check(ReaderProvider reader, Source source) {
        if ((atStart || auto) && !reader.hasSnapshots(source)) {
            throw unsupported(
                    source,
                    (atStart ? "Choose another start" : "Remove snapshot.auto")
                            + ", and load existing rows with the source's own tools");
        }
    }
}
