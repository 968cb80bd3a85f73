package dev.cistern.reader.postgres.publication;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.reader.postgres.server.ServerErrors;
import dev.cistern.reader.postgres.server.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps the publications in step with the tables and the filter. The reader's state remembers each table's coverage.
 * When that grows for a table that holds rows, changes were missed, and a gap is due in the same commit.
 */
public final class TableWatch {
    private static final String PUBLICATIONS_KEY = "publications";
    private static final String TABLE_KEY = "coverage:";
    private static final int MAX_WARNINGS = 20;

    private final Sql sql;
    private final Capture capture;
    private final ReaderState state;
    private final Publications publications;
    private final String database;
    private final int version;
    private final List<String> warnings = new ArrayList<>();
    private final Map<Long, Boolean> sent = new HashMap<>();

    public TableWatch(Sql sql, Capture capture, Publications publications, String database, int version) {
        this.sql = sql;
        this.capture = capture;
        this.publications = publications;
        this.database = database;
        this.version = version;
        state = capture.state();
    }

    /** For a new store, before its slot is made. */
    public void begin() {
        List<SourceTable> all = SourceTable.all(sql, database, version);
        List<SourceTable> wanted =
                all.stream().filter(table -> capture.includes(table.id())).toList();
        publications.prepare(all, wanted);
        state.put(PUBLICATIONS_KEY, signature());
        all.forEach(table -> remember(table, capture.includes(table.id()) ? Coverage.FULL : Coverage.NONE));
    }

    /** For a store that has run: its slot can be read only with the publications that were there all along. */
    public void resume() {
        if (!Arrays.equals(state.get(PUBLICATIONS_KEY).orElseThrow(), signature())) {
            throw CisternException.fatal(
                    "The setting publication cannot change once a store has run", "Set it back, or create a new store");
        }
        requirePublications();
    }

    /** Brings the publications up to date, and returns why changes of which tables may be missing. */
    public Map<TableId, String> reconcile() {
        requirePublications();
        Coverage ofNewTables = publications.coversNewTables() ? Coverage.FULL : Coverage.NONE;
        List<SourceTable> tables = SourceTable.all(sql, database, version);
        Map<Long, Coverage> published = publications.coverage();
        Set<String> gone =
                state.keys().stream().filter(key -> key.startsWith(TABLE_KEY)).collect(Collectors.toSet());
        Map<TableId, String> gaps = new LinkedHashMap<>();
        warnings.clear();
        sent.clear();
        for (SourceTable table : tables) {
            gone.remove(TABLE_KEY + table.oid());
            Coverage actual = published.getOrDefault(table.oid(), Coverage.NONE);
            Coverage remembered = state.get(TABLE_KEY + table.oid())
                    .map(name -> Coverage.valueOf(new String(name, UTF_8)))
                    .orElse(ofNewTables);
            Coverage before = remembered.exceeds(actual) ? actual : remembered;
            Coverage now = cover(table, actual);
            if (now.exceeds(before) && table.mayHoldRows(sql)) {
                gaps.put(
                        table.id(),
                        before == Coverage.NONE
                                ? "The table was written to before it was captured"
                                : "Updates and deletes were not published while the table had no replica identity");
            }
            remember(table, now);
            sent.put(table.oid(), now != Coverage.NONE);
        }
        gone.forEach(state::remove);
        showWarnings();
        return gaps;
    }

    /** Whether each table's changes were captured at the last reconciliation, by its oid. */
    public Map<Long, Boolean> sent() {
        return Map.copyOf(sent);
    }

    private Coverage cover(SourceTable table, Coverage actual) {
        boolean included = capture.includes(table.id());
        Coverage now = actual;
        try {
            now = publications.adjust(table, actual, included ? table.safeCoverage() : Coverage.NONE);
        } catch (CisternException e) {
            if (ServerErrors.stateOf(e).startsWith("08")) {
                throw e;
            }
            // One table that is locked, just dropped or another role's must not stop the others.
            warnings.add("The publication could not be changed for " + table.id() + ". " + e.getMessage());
        }
        if (now.exceeds(table.safeCoverage()) && table.logged()) {
            warnings.add("Updates and deletes of " + table.id()
                    + " fail, since it is published without a replica identity. " + table.identityRemedy() + ".");
        }
        if (included) {
            warnOfLosses(table, now);
        }
        return included ? now : Coverage.NONE;
    }

    private void warnOfLosses(SourceTable table, Coverage now) {
        if (!table.logged()) {
            warnings.add(table.id() + " is unlogged, so it cannot be captured. Run ALTER TABLE " + table.quotedName()
                    + " SET LOGGED, or exclude it.");
        } else if (table.safeCoverage().exceeds(now)) {
            warnings.add(
                    table.id()
                            + " is not fully published, so its changes are being missed. Add it to the publication, or exclude it.");
        } else if (now == Coverage.INSERTS) {
            warnings.add("Only inserts into " + table.id() + " are captured, since it has no replica identity. "
                    + table.identityRemedy() + ".");
        }
        if (table.unsentColumns() != null) {
            warnings.add("This server does not send the generated columns of " + table.id() + " ("
                    + table.unsentColumns() + "), so its records lack them.");
        }
    }

    private void showWarnings() {
        for (int i = 0; i < MAX_WARNINGS; i++) {
            capture.warn("table " + (100 + i), i < warnings.size() ? warnings.get(i) : null);
        }
        int more = warnings.size() - MAX_WARNINGS;
        capture.warn("tables", more > 0 ? "There are " + more + " more warnings about tables." : null);
    }

    private void requirePublications() {
        List<String> missing = publications.missing();
        if (!missing.isEmpty()) {
            throw CisternException.fatal(
                    "The publication " + missing.get(0) + " is gone, so changes are lost",
                    "To go on after a gap, run cdc:reposition with the store's name and now");
        }
    }

    private void remember(SourceTable table, Coverage coverage) {
        state.put(TABLE_KEY + table.oid(), coverage.name().getBytes(UTF_8));
    }

    private byte[] signature() {
        return String.join(",", publications.names()).getBytes(UTF_8);
    }
}
