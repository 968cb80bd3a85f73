package dev.cistern.reader.mysql.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.gtid.MySqlGtidSet;
import dev.cistern.binlog.schema.DdlTargets;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.reader.mysql.connection.BinlogSource;
import java.util.Optional;

/** Finds where an attempt begins, and makes the schema history hold for that place. */
public record MySqlStartResolver(BinlogSource origin, ReaderState state, SchemaHistory history) {
    /** The target that skips one transaction. */
    public static final String NEXT = "next";

    public MySqlPosition ofNewStore(String start) {
        return withBaseline(StartSetting.parse(start).in(origin));
    }

    /** Refuses to go back, which would store changes twice. */
    public MySqlPosition repositioned(MySqlPosition stored, String target) {
        if (target.equalsIgnoreCase(NEXT)) {
            return afterNext(origin.resume(stored));
        }
        Optional<MySqlPosition> intact = resumable(stored);
        if (target.isEmpty() && intact.isPresent()) {
            throw CisternException.conflict(
                    "The source still has all that follows the store's position " + stored.text(),
                    "To skip some of it, say where to go on: next, now, a time, file:offset or a GTID set");
        }
        MySqlPosition wanted = target.isEmpty()
                ? oldestUnread(stored)
                : StartSetting.parse(target).in(origin);
        if (intact.filter(wanted::precedes).isPresent()) {
            throw CisternException.conflict(
                    wanted.text() + " lies before the store's position " + stored.text(),
                    "To read changes again, create another store");
        }
        state.clear();
        return withBaseline(wanted);
    }

    private Optional<MySqlPosition> resumable(MySqlPosition stored) {
        try {
            return Optional.of(origin.resume(stored));
        } catch (CisternException e) {
            if (e.kind() == CisternException.Kind.TRANSIENT) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** A promoted replica that lacks some of the store's transactions still shares the earlier ones. */
    private MySqlPosition oldestUnread(MySqlPosition stored) {
        MySqlPosition earliest = origin.locator().earliest();
        return earliest.gtids() != null
                        && !earliest.origin().equals(stored.origin())
                        && stored.gtids() instanceof MySqlGtidSet read
                ? origin.locator().after(read.union(earliest.gtids()))
                : earliest;
    }

    /** The history stays, since a store that lags knows more of its place than the catalogue does. */
    private MySqlPosition afterNext(MySqlPosition from) {
        MySqlPosition to = origin.locator().afterNext(from, origin.ahead(from));
        DdlTargets skipped = new DdlTargets(history::canonical);
        skipped.scan(origin.ahead(from), to.point());
        history.forget(skipped);
        return to;
    }

    private MySqlPosition withBaseline(MySqlPosition from) {
        origin.catalogue().ifPresent(catalogue -> {
            // DDL is logged before it shows in the catalogue, so the log is asked second.
            DdlTargets since = new DdlTargets(history::canonical);
            try {
                since.scan(origin.ahead(from), null);
                history.takeBaseline(catalogue, since);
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
