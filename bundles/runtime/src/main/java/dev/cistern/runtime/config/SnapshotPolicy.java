package dev.cistern.runtime.config;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Settings;

/**
 * When a store takes snapshots by itself, and how fast it reads them.
 *
 * @param atStart whether a new store takes a snapshot of all of its tables
 */
public record SnapshotPolicy(boolean atStart, Auto auto, long rowsPerSecond, long rowsPerRead) {
    /** Which tables get a snapshot later without a request. */
    public enum Auto {
        NEVER,
        /** A table that was created during capture, and whose first rows were missed. */
        NEW_TABLES,
        /** Any table that is newly included or has a gap. */
        ALWAYS
    }

    static SnapshotPolicy of(Settings settings) {
        boolean atStart = settings.get(StoreKeys.START).equalsIgnoreCase("snapshot");
        return new SnapshotPolicy(
                atStart,
                settings.find(StoreKeys.SNAPSHOT_AUTO)
                        .map(auto -> auto ? Auto.ALWAYS : Auto.NEVER)
                        .orElse(atStart ? Auto.ALWAYS : Auto.NEW_TABLES),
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
        return new SnapshotPolicy(false, Auto.NEVER, rowsPerSecond, rowsPerRead);
    }

    void check(ReaderProvider reader, Source source) {
        if ((atStart || auto == Auto.ALWAYS) && !reader.hasSnapshots(source)) {
            throw unsupported(
                    source,
                    (atStart ? "Choose another start" : "Remove snapshot.auto")
                            + ", and load existing rows with the source's own tools");
        }
    }
}
