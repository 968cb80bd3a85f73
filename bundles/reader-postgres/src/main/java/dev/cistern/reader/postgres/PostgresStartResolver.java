package dev.cistern.reader.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.connection.ReplicationSlot;
import dev.cistern.reader.postgres.position.Lsn;
import dev.cistern.reader.postgres.position.PostgresPosition;
import dev.cistern.reader.postgres.position.Timelines;
import dev.cistern.reader.postgres.schema.RenameTracker;
import dev.cistern.reader.postgres.schema.ddl.TrackedTables;
import java.util.Optional;

/**
 * Decides whether a connection attempt resumes at the stored position or needs a new slot. After a promotion, a new slot is
 * created without a request, since nothing could bring the lost changes back.
 *
 * @param cluster the server's system identifier
 * @param timelines the server's history
 */
record PostgresStartResolver(
        Capture capture,
        PostgresSession session,
        ObjectNames names,
        String cluster,
        String database,
        Timelines timelines,
        int version) {
    private static final String TIMELINES_KEY = "timelines";
    private static final String SLOT_KEY = "slot";

    /** Returns the position to resume at, or empty after it has prepared the reader's state for a new slot. */
    Optional<PostgresPosition> resolve() {
        Optional<PostgresPosition> stored = capture.storedPosition().map(PostgresPosition::decode);
        boolean sameDatabase =
                stored.filter(position -> position.isIn(cluster, database)).isPresent();
        boolean resumes = stored.isPresent() && capture.repositionTarget().isEmpty() && canResume(stored.get());
        if (!resumes) {
            if (sameDatabase
                    && capture.repositionTarget().equals(Optional.of(""))
                    && lossAfter(stored.orElseThrow()).isEmpty()) {
                throw CisternException.conflict(
                        "The slot still holds every change after the store's position",
                        "To discard those changes, reposition to now");
            }
            takeOverSlotName(sameDatabase);
            // Within the same database, the tables' oids still reveal renames, so what is known of them is kept.
            capture.state().keys().stream()
                    .filter(key -> !sameDatabase
                            || !(key.startsWith(RenameTracker.KEY_PREFIX) || key.startsWith(TrackedTables.KEY_PREFIX)))
                    .toList()
                    .forEach(capture.state()::remove);
        }
        capture.state().put(TIMELINES_KEY, timelines.encode());
        capture.state().put(SLOT_KEY, names.slot().getBytes(UTF_8));
        return resumes ? stored : Optional.empty();
    }

    private boolean canResume(PostgresPosition stored) {
        stored.requireSource(cluster, database);
        if (!storedSlot().name().equals(names.slot())) {
            throw CisternException.fatal(
                    "The store's slot is " + storedSlot().name() + ", and cannot be renamed",
                    "Set slot to that name, or get a new slot and a gap with cdc:reposition NAME now");
        }
        long storedTimeline = storedTimelines().current();
        if (timelines.current() < storedTimeline) {
            throw CisternException.retry(
                    "The server is a former primary: it is on timeline " + timelines.current()
                            + ", and the store has read timeline " + storedTimeline,
                    "Start the current primary, or point url at it. To go on here after a gap, run cdc:reposition NAME now");
        }
        Optional<CisternException> loss = lossAfter(stored);
        if (loss.isPresent() && timelines.current() == storedTimeline) {
            throw loss.get();
        }
        loss.ifPresent(cause -> capture.reportGap("A standby was promoted. " + cause.reason()));
        return loss.isEmpty();
    }

    /** Returns why this server cannot continue exactly after a position; empty if it can. */
    private Optional<CisternException> lossAfter(PostgresPosition position) {
        long shared = storedTimelines().sharedUntil(timelines);
        if (position.lsn() <= shared) {
            return storedSlot().errorAt(position.lsn());
        }
        return Optional.of(CisternException.fatal(
                "The server left the store's timeline at " + Lsn.text(shared) + ", before the store's position "
                        + position.text() + ", so the log may hold commits that the server has lost",
                "Go on after a gap with cdc:reposition, and take a snapshot"));
    }

    /** A new slot replaces any slot of its name, and a name that the user has chosen may be another program's. */
    private void takeOverSlotName(boolean sameDatabase) {
        boolean isOwn = sameDatabase && storedSlot().name().equals(names.slot());
        if (!isOwn
                && !names.slot().equals(names.publication())
                && new ReplicationSlot(session, names.slot()).isInUse(version)) {
            throw CisternException.fatal(
                    "The slot " + names.slot() + " exists, and another program has used it",
                    "Choose another name. If nothing needs that slot, run SELECT pg_drop_replication_slot('"
                            + names.slot() + "') and start the store");
        }
        if (sameDatabase && !isOwn) {
            storedSlot().drop();
        }
    }

    private ReplicationSlot storedSlot() {
        return new ReplicationSlot(
                session,
                capture.state()
                        .get(SLOT_KEY)
                        .map(name -> new String(name, UTF_8))
                        .orElse(names.publication()));
    }

    private Timelines storedTimelines() {
        return capture.state().get(TIMELINES_KEY).map(Timelines::decode).orElse(timelines);
    }
}
