package dev.cistern.reader.postgres.schema.publication;

import static dev.cistern.support.sql.SqlTokens.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.reader.postgres.connection.PostgresErrors;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.NamedOid;
import dev.cistern.reader.postgres.schema.PostgresCatalogue;
import dev.cistern.reader.postgres.schema.RenameTracker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;

/**
 * Keeps the publications in step with the source's tables and the store's filter, and detects missed changes. The
 * reader's state holds each table's {@link Membership}. If the coverage of a table with rows grows, changes were
 * missed, and the caller must store a gap in the same commit as the state. Only the capture thread uses this class.
 */
public final class PublicationReconciler {
    private static final String PUBLICATIONS_KEY = "publications";
    private static final String REVISION_KEY = "publications.revision";
    private static final String TABLE_KEY_PREFIX = "coverage:";
    private static final int MAX_WARNINGS = 20;

    /** Why a table needs a gap, and whether the table was created during capture. */
    public record MissedChanges(String reason, boolean isOfNewTable) {}

    private final PostgresSession session;
    private final Capture capture;
    private final ReaderState state;
    private final Publications publications;
    private final String database;
    private final RenameTracker renames;
    private final WalSenderWorkaround workaround;
    private final KnownTables knownTables;
    private final List<String> warnings = new ArrayList<>();
    private final Map<NamedOid, Boolean> publishedTables = new HashMap<>();
    private final Map<Long, NamedOid> insertOnlyTables = new HashMap<>();
    /** Whether the last reconciliation left something to try again, such as a table that was locked. */
    private boolean unfinished = true;

    public PublicationReconciler(
            Capture capture,
            Publications publications,
            String database,
            RenameTracker renames,
            LongPredicate streamHasPassed) {
        session = publications.session;
        this.capture = capture;
        this.publications = publications;
        this.database = database;
        this.renames = renames;
        state = capture.state();
        workaround = new WalSenderWorkaround(session, streamHasPassed);
        knownTables = new KnownTables(state);
    }

    /** Sets up the publications and the stored memberships. Call this before creating the slot. */
    public void initialize() {
        List<SourceTable> all = listTables();
        List<SourceTable> wanted =
                all.stream().filter(table -> capture.matchesFilter(table.id())).toList();
        capture.registerForRelease();
        publications.prepare(all, wanted);
        state.put(PUBLICATIONS_KEY, encodedNames());
        Function<SourceTable, Membership> members = publications.readMembers();
        Membership newTableMembership = newTableMembership();
        all.forEach(table -> storeIfChanged(
                table, newTableMembership, capture.matchesFilter(table.id()) ? members.apply(table) : Membership.NONE));
        knownTables.store(oidsOf(all));
    }

    /**
     * Checks the publications of a store that has run before. A slot can be read only with the publications that have
     * existed since it was created.
     */
    public void resume() {
        if (!Arrays.equals(state.get(PUBLICATIONS_KEY).orElseThrow(), encodedNames())) {
            throw CisternException.fatal(
                    "The setting publication cannot change once a store has run", "Set it back, or create a new store");
        }
        requirePublications();
        capture.registerForRelease();
    }

    /**
     * Updates the publications, and returns the tables that need a gap.
     *
     * @param idle whether no transaction has ended since the previous call
     */
    public Map<NamedOid, MissedChanges> reconcile(boolean idle) {
        if (idle && !unfinished) {
            return Map.of();
        }
        unfinished = false;
        insertOnlyTables.clear();
        requirePublications();
        List<SourceTable> tables = listTables();
        boolean altered = publicationsWereAltered();
        Membership newTableMembership = newTableMembership();
        Function<SourceTable, Membership> beforeAdjusting = publications.readMembers();
        warnings.clear();
        publishedTables.clear();
        Set<Long> capturedOids = new HashSet<>();
        boolean adjusted = false;
        for (SourceTable table : tables) {
            Coverage actual = beforeAdjusting.apply(table).coverage();
            Coverage coverage = adjustCoverage(table, actual);
            if (coverage != Coverage.NONE) {
                capturedOids.add(table.oid());
                adjusted |= coverage != actual;
            }
        }
        // Publishing a table creates a catalogue row, whose oid must be stored. Most polls change nothing.
        Function<SourceTable, Membership> afterAdjusting = adjusted ? publications.readMembers() : beforeAdjusting;
        Set<String> obsoleteKeys = new HashSet<>(state.keys(TABLE_KEY_PREFIX));
        Map<NamedOid, MissedChanges> gaps = new LinkedHashMap<>();
        LongPredicate isNew = knownTables.newTables();
        for (SourceTable table : tables) {
            String key = TABLE_KEY_PREFIX + table.oid();
            boolean known = obsoleteKeys.remove(key);
            Membership stored = known ? Membership.decode(state.get(key).orElseThrow()) : newTableMembership;
            Membership actual = beforeAdjusting.apply(table);
            Membership now = capturedOids.contains(table.oid()) ? afterAdjusting.apply(table) : Membership.NONE;
            boolean wasCaptured = known && stored.coverage() != Coverage.NONE;
            boolean republished = altered || !actual.entries().containsAll(stored.entries());
            boolean interrupted =
                    stored.interrupted() || (wasCaptured && (republished || now.coverage() == Coverage.NONE));
            Coverage lowest = stored.coverage().exceeds(actual.coverage()) ? actual.coverage() : stored.coverage();
            Optional<String> gap = gapReason(table, interrupted, lowest, now.coverage());
            if (gap.isPresent() && workaround.mustDeferGap(table.oid())) {
                warnings.add("Capture of " + table.id()
                        + " begins when the transactions that were writing to it have ended.");
                storeIfChanged(table, stored, Membership.INTERRUPTED);
                unfinished = true;
                continue;
            }
            gap.ifPresent(reason -> gaps.put(table.named(), new MissedChanges(reason, isNew.test(table.oid()))));
            storeIfChanged(
                    table, stored, interrupted && now.coverage() == Coverage.NONE ? Membership.INTERRUPTED : now);
            if (capture.matchesFilter(table.id())) {
                publishedTables.put(table.named(), now.coverage() != Coverage.NONE);
            }
            if (now.coverage() == Coverage.INSERTS) {
                insertOnlyTables.put(table.oid(), table.named());
            }
        }
        obsoleteKeys.forEach(state::remove);
        // An included table stays new until its capture has begun, which a lock or a deferred gap can delay.
        knownTables.store(oidsOf(tables.stream()
                .filter(table -> !isNew.test(table.oid())
                        || !capture.matchesFilter(table.id())
                        || publishedTables.getOrDefault(table.named(), false))
                .toList()));
        showWarnings();
        return gaps;
    }

    /**
     * Notes that the stream had rows of a table under a name that the filter leaves out. The table then gets a gap if
     * it is included later, even if no poll has seen that name.
     */
    public void rowsSkipped(long oid) {
        String key = TABLE_KEY_PREFIX + oid;
        if (state.get(key)
                .map(Membership::decode)
                .filter(stored -> stored.coverage() == Coverage.NONE)
                .isEmpty()) {
            state.put(key, Membership.NONE.encode());
            unfinished = true;
        }
    }

    /** For each included table, whether it was published at the last reconciliation. */
    public Map<NamedOid, Boolean> publishedTables() {
        return Map.copyOf(publishedTables);
    }

    /** The captured tables whose updates and deletes were not published at the last reconciliation, by oid. */
    public Map<Long, NamedOid> insertOnlyTables() {
        return Map.copyOf(insertOnlyTables);
    }

    /** Call this after storing gaps. It ends the attempt if the server needs {@link WalSenderWorkaround}. */
    public void reconnectIfSenderIsStale() {
        workaround.reconnectIfAffected();
    }

    private List<SourceTable> listTables() {
        List<SourceTable> tables = SourceTable.all(session, database, publications.version);
        List<NamedOid> named = tables.stream().map(SourceTable::named).toList();
        renames.poll(named);
        capture.checkFilter(
                tables.stream().map(SourceTable::id).toList(),
                () -> RenameTracker.columnNames(session, database, named));
        return tables;
    }

    private static Set<Long> oidsOf(List<SourceTable> tables) {
        return tables.stream().map(SourceTable::oid).collect(Collectors.toSet());
    }

    private Membership newTableMembership() {
        return Membership.of(publications.coversNewTables() ? Coverage.FULL : Coverage.NONE);
    }

    private boolean publicationsWereAltered() {
        Publications.Revision now = publications.revision();
        Optional<Publications.Revision> stored = state.get(REVISION_KEY).map(Publications.Revision::decode);
        if (!stored.equals(Optional.of(now))) {
            state.put(REVISION_KEY, now.encode());
        }
        return stored.filter(now::mayHaveSentLessSince).isPresent();
    }

    private Optional<String> gapReason(SourceTable table, boolean interrupted, Coverage before, Coverage now) {
        if (interrupted && now != Coverage.NONE) {
            return Optional.of("The table was not captured for a time");
        }
        if (!now.exceeds(before) || !PostgresCatalogue.mayHoldRows(session, table.oid())) {
            return Optional.empty();
        }
        return Optional.of(
                before == Coverage.NONE
                        ? "The table was written to before it was captured"
                        : "Updates and deletes were not published while the table had no replica identity");
    }

    private Coverage adjustCoverage(SourceTable table, Coverage actual) {
        boolean included = capture.matchesFilter(table.id());
        Coverage now = actual;
        try {
            now = publications.adjust(table, actual, included ? table.safeCoverage() : Coverage.NONE);
        } catch (CisternException e) {
            if (PostgresErrors.stateOf(e).startsWith("08")) {
                throw e;
            }
            unfinished = true;
            // A table that is locked, was just dropped or belongs to another role must not stop the others.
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
            warnings.add(table.id() + " is unlogged, so it cannot be captured. Run ALTER TABLE " + quote(table.id())
                    + " SET LOGGED, or exclude it.");
        } else if (table.safeCoverage().exceeds(now)) {
            warnings.add(
                    table.id()
                            + " is not fully published, so its changes are being missed. Add it to the publication, or exclude it.");
        } else if (now == Coverage.INSERTS) {
            warnings.add("Only inserts into " + table.id()
                    + " are logged, since it has no replica identity. Its updates and deletes cause a gap or a read of the table. "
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

    /** Writes only changes, so a table that was never published has no entry in the state. */
    private void storeIfChanged(SourceTable table, Membership stored, Membership now) {
        if (!now.equals(stored)) {
            state.put(TABLE_KEY_PREFIX + table.oid(), now.encode());
        }
    }

    private byte[] encodedNames() {
        return String.join(",", publications.names()).getBytes(UTF_8);
    }
}
