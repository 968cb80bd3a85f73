package dev.cistern.reader.postgres.connection;

import dev.cistern.api.CisternException;
import dev.cistern.reader.postgres.position.Lsn;
import java.time.Duration;
import java.util.Optional;

/**
 * The store's replication slot. A new slot cannot supply the changes that the old one held, so the slot is recreated
 * only for a reposition request, which stores a gap.
 */
public record ReplicationSlot(PostgresSession session, String name) {
    private static final String STATE = """
            SELECT wal_status = 'lost', confirmed_flush_lsn - '0/0', pg_current_wal_lsn() - restart_lsn,
                   pg_current_wal_lsn() - '0/0', active_pid
            FROM pg_replication_slots WHERE slot_name = ?""";

    private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(12);

    private record State(boolean lost, long confirmedLsn, long retainedBytes, long endOfWal, int activePid) {}

    /** Creates the slot, and returns the LSN at which it starts. */
    public long create() {
        // An attempt that stored no position may have left a slot that is older than the publications.
        drop();
        // Creating a slot waits for running write transactions, but blocks none.
        session.queryRows(
                "SELECT pg_create_logical_replication_slot(?, 'pgoutput') FROM set_config('lock_timeout', '100s', true)",
                row -> true,
                name);
        return state().map(State::confirmedLsn).orElseThrow();
    }

    public boolean isIntactAt(long lsn) {
        return errorAt(lsn).isEmpty();
    }

    /** Throws if the slot can no longer supply every change after the LSN. */
    public void requireIntactAt(long lsn) {
        errorAt(lsn).ifPresent(error -> {
            throw error;
        });
    }

    private Optional<CisternException> errorAt(long lsn) {
        State state = state().orElse(null);
        if (state == null) {
            return lost("is gone", "Keep others from dropping it; a failover loses it too");
        }
        if (state.lost) {
            return lost("was invalidated", "Raise max_slot_wal_keep_size or idle_replication_slot_timeout");
        }
        if (state.confirmedLsn > lsn) {
            return lost(
                    "was advanced to " + Lsn.text(state.confirmedLsn) + ", past the store's position " + Lsn.text(lsn),
                    "Let nothing else use it, and restore no older copy of the store");
        }
        return state.endOfWal < lsn
                ? lost(
                        "is on a server whose WAL ends before the store's position " + Lsn.text(lsn),
                        "The server was restored to an earlier time")
                : Optional.empty();
    }

    public long retainedBytes() {
        return state().map(State::retainedBytes).orElse(0L);
    }

    /** Drops the slot if it exists. Throws if another store is reading it. */
    public void drop() {
        // The slot may still be held by this store's closed connection, for up to wal_sender_timeout.
        long deadline = System.nanoTime() + RELEASE_TIMEOUT.toNanos();
        while (state().filter(state -> state.activePid != 0).isPresent()) {
            if (System.nanoTime() - deadline > 0) {
                throw CisternException.conflict(
                        "The slot " + name + " is being read by another store, so it was not dropped",
                        "If this store is a copy of that one, purge it and create a new store");
            }
            session.executeText("SELECT pg_sleep(0.1)");
        }
        String drop = "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?";
        session.queryRows(drop, row -> true, name);
    }

    private Optional<State> state() {
        return session.queryFirst(
                STATE,
                row -> new State(row.getBoolean(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getInt(5)),
                name);
    }

    private Optional<CisternException> lost(String how, String prevention) {
        return Optional.of(CisternException.fatal(
                "The slot " + name + " " + how + ", so changes are lost",
                prevention + "; then go on after a gap with cdc:reposition"));
    }
}
