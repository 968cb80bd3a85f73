package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.gtid.MySqlGtidSet;
import dev.cistern.binlog.schema.DdlTargets;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.reader.mysql.connection.BinlogSource;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.util.Optional;

/**
 * Resolves the position at which a new or repositioned store starts, and prepares the schema history so that it is
 * valid at that position.
 */
record MySqlStartResolver(BinlogSource binlog, ReaderState state, SchemaHistory history) {
    /** The reposition target that skips one transaction. */
    static final String NEXT = "next";

    MySqlPosition forNewStore(String start) {
        return withBaseline(StartSetting.parse(start).resolve(binlog));
    }

    /**
     * Resolves the target of {@code cdc:reposition}. A target before the stored position is refused, because changes
     * would be stored twice.
     *
     * @param target {@link #NEXT}, a value of the {@code start} setting, or empty for the oldest unread position
     */
    MySqlPosition reposition(MySqlPosition stored, String target) {
        if (target.equalsIgnoreCase(NEXT)) {
            return skipNext(binlog.resume(stored));
        }
        Optional<MySqlPosition> resumed = tryResume(stored);
        if (target.isEmpty() && resumed.isPresent()) {
            throw CisternException.conflict(
                    "The source still has all changes after the store's position " + stored.text(),
                    "To skip changes, give a target: next, now, a time, file:offset or a GTID set");
        }
        MySqlPosition requested = target.isEmpty()
                ? oldestUnread(stored)
                : StartSetting.parse(target).resolve(binlog);
        if (resumed.filter(requested::precedes).isPresent()) {
            throw CisternException.conflict(
                    requested.text() + " lies before the store's position " + stored.text(),
                    "To read changes again, create another store");
        }
        state.clear();
        return withBaseline(requested);
    }

    /** Returns empty if the source can no longer be read from the stored position. */
    private Optional<MySqlPosition> tryResume(MySqlPosition stored) {
        try {
            return Optional.of(binlog.resume(stored));
        } catch (CisternException e) {
            if (e.kind() == CisternException.Kind.TRANSIENT) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /**
     * Returns the start of the oldest binlog. On another server, such as a promoted replica that lacks some of the
     * store's transactions, the transactions that the store has already read are skipped.
     */
    private MySqlPosition oldestUnread(MySqlPosition stored) {
        MySqlPosition earliest = binlog.locator().earliest();
        return earliest.gtids() != null
                        && !earliest.serverIdentity().equals(stored.serverIdentity())
                        && stored.gtids() instanceof MySqlGtidSet read
                ? binlog.locator().after(read.union(earliest.gtids()))
                : earliest;
    }

    /**
     * Skips one transaction. The schema history is kept, except for the tables that the skipped DDL changes: for a
     * store that lags, the history is more accurate than the server's live catalogue.
     */
    private MySqlPosition skipNext(MySqlPosition from) {
        MySqlPosition to = binlog.locator().afterNext(from, binlog.readToEnd(from));
        DdlTargets skippedDdl = new DdlTargets(history::canonical);
        skippedDdl.scan(binlog.readToEnd(from), to.coordinates());
        history.invalidate(skippedDdl);
        return to;
    }

    /** Seeds the schema history from the live catalogue, except for tables that DDL has changed since {@code from}. */
    private MySqlPosition withBaseline(MySqlPosition from) {
        binlog.catalogue().ifPresent(catalogue -> {
            // DDL reaches the binlog before it shows in the catalogue. Scanning the binlog second therefore finds all
            // DDL that the catalogue reflects.
            DdlTargets laterDdl = new DdlTargets(history::canonical);
            try {
                laterDdl.scan(binlog.readToEnd(from), null);
                history.loadBaseline(catalogue, laterDdl);
            } catch (CisternException e) {
                // The binlog is damaged. The store reads without a baseline, and reports the damage when it gets there.
                if (e.kind() == CisternException.Kind.TRANSIENT) {
                    throw e;
                }
            }
        });
        return from;
    }
}
