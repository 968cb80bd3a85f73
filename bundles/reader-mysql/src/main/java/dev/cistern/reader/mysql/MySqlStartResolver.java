package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.gtid.MySqlGtidSet;
import dev.cistern.binlog.schema.DdlTargets;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.reader.mysql.connection.BinlogSource;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.util.Optional;

/** Finds where an attempt begins, and makes the schema history hold for that place. */
record MySqlStartResolver(BinlogSource binlog, ReaderState state, SchemaHistory history) {
    /** The target that skips one transaction. */
    static final String NEXT = "next";

    MySqlPosition forNewStore(String start) {
        return withBaseline(StartSetting.parse(start).resolve(binlog));
    }

    /** Refuses to go back, which would store changes twice. */
    MySqlPosition reposition(MySqlPosition stored, String target) {
        if (target.equalsIgnoreCase(NEXT)) {
            return skipNext(binlog.resume(stored));
        }
        Optional<MySqlPosition> resumed = tryResume(stored);
        if (target.isEmpty() && resumed.isPresent()) {
            throw CisternException.conflict(
                    "The source still has all that follows the store's position " + stored.text(),
                    "To skip some of it, say where to go on: next, now, a time, file:offset or a GTID set");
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

    /** A promoted replica that lacks some of the store's transactions still shares the earlier ones. */
    private MySqlPosition oldestUnread(MySqlPosition stored) {
        MySqlPosition earliest = binlog.locator().earliest();
        return earliest.gtids() != null
                        && !earliest.serverIdentity().equals(stored.serverIdentity())
                        && stored.gtids() instanceof MySqlGtidSet read
                ? binlog.locator().after(read.union(earliest.gtids()))
                : earliest;
    }

    /** The history stays, since a store that lags knows more of its place than the catalogue does. */
    private MySqlPosition skipNext(MySqlPosition from) {
        MySqlPosition to = binlog.locator().afterNext(from, binlog.readToEnd(from));
        DdlTargets skippedDdl = new DdlTargets(history::canonical);
        skippedDdl.scan(binlog.readToEnd(from), to.coordinates());
        history.forget(skippedDdl);
        return to;
    }

    private MySqlPosition withBaseline(MySqlPosition from) {
        binlog.catalogue().ifPresent(catalogue -> {
            // DDL is logged before it shows in the catalogue, so the log is asked second.
            DdlTargets laterDdl = new DdlTargets(history::canonical);
            try {
                laterDdl.scan(binlog.readToEnd(from), null);
                history.takeBaseline(catalogue, laterDdl);
            } catch (CisternException e) {
                // The store reads as far as it can without a baseline, and reports the damage when it gets there.
                if (e.kind() == CisternException.Kind.TRANSIENT) {
                    throw e;
                }
            }
        });
        return from;
    }
}
