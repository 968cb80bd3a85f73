package dev.cistern.reader.postgres.connection;

import dev.cistern.api.CisternException;
import dev.cistern.reader.postgres.position.Lsn;
import dev.cistern.support.sql.SqlTokens;
import java.time.Duration;
import java.util.Optional;

/**
 * The store's replication slot. A new slot cannot supply the changes that the old one held, so the slot is recreated
 * only together with a gap.
 */
public record ReplicationSlot(PostgresSession session, String name) {
    /** From this version on, standbys can keep a copy of a logical slot. */
    public static final int FAILOVER_SINCE = 17;

    private static final int STATISTICS_SINCE = 14;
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

    /** Lets standbys copy the slot, unless they already may. No one may be reading the slot. */
    public void enableFailover(PostgresSession replication) {
        if (session.queryFirst(
                        "SELECT FROM pg_replication_slots WHERE slot_name = ? AND NOT failover", row -> true, name)
                .isPresent()) {
            replication.executeText("ALTER_REPLICATION_SLOT " + SqlTokens.quote(name) + " (FAILOVER true)");
        }
    }

    /** Whether the slot exists, and is of another kind than Cistern's or may have been read. Patroni's new slots are neither. */
    public boolean isInUse(int version) {
        String wasRead = version < STATISTICS_SINCE
                ? "true"
                : "slot_name IN (SELECT slot_name FROM pg_stat_replication_slots WHERE total_txns > 0)";
        return session.queryFirst(
                        "SELECT FROM pg_replication_slots WHERE slot_name = ? AND (plugin IS DISTINCT FROM 'pgoutput' OR database <> current_database() OR "
                                + wasRead + ")",
                        row -> true,
                        name)
                .isPresent();
    }

    /** Whether the slot's sender has WAL to send, which a standby in {@code synchronized_standby_slots} has not confirmed. */
    public boolean isWaitingForStandby() {
        return session.queryFirst(
                        "SELECT FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid WHERE slot_name = ? AND wait_event = 'WaitForStandbyConfirmation'",
                        row -> true,
                        name)
                .isPresent();
    }

    /** Throws if the slot can no longer supply every change after the LSN. */
    public void requireIntactAt(long lsn) {
        errorAt(lsn).ifPresent(error -> {
            throw error;
        });
    }

    /** Returns why the slot cannot supply every change after the LSN; empty if it can. */
    public Optional<CisternException> errorAt(long lsn) {
        State state = state().orElse(null);
        if (state == null) {
            return lost("is gone", "Keep others from dropping it");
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

    /**
     * Waits until no one reads the slot, and returns false if someone goes on reading it. The server keeps the slot for a
     * lost connection of this store, or for a lost member of its cluster, for up to {@code wal_sender_timeout}.
     */
    public boolean awaitRelease() {
        long deadline = System.nanoTime() + RELEASE_TIMEOUT.toNanos();
        while (state().filter(state -> state.activePid != 0).isPresent()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            session.executeText("SELECT pg_sleep(0.1)");
        }
        return true;
    }

    /** Drops the slot if it exists. Throws if another store is reading it. */
    public void drop() {
        if (!awaitRelease()) {
            throw CisternException.conflict(
                    "The slot " + name + " is being read by another store, so it was not dropped",
                    "If this store is a copy of that one, purge it and create a new store");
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
