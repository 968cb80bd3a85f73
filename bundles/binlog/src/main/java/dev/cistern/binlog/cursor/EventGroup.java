package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.Gtid;
import dev.cistern.binlog.gtid.GtidEvent;
import dev.cistern.mysql.sql.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The events of one transaction or one DDL statement. The cursor that created the group updates it while advancing, on
 * the same thread.
 */
public final class EventGroup {
    /** How a group ends. */
    public enum Ending {
        COMMIT,
        ROLLBACK,
        /** The first phase of an XA transaction, which a later group commits or rolls back. */
        PREPARE
    }

    private final GtidEvent gtidEvent;
    private final BinlogOffset start;
    private boolean missingStart;

    boolean explicit;
    long threadId;
    long lastEventEpochSecond;

    @Nullable
    Ending ending;

    @Nullable
    Xid xid;

    EventGroup(GtidEvent gtidEvent, BinlogOffset start) {
        this.gtidEvent = gtidEvent;
        this.start = start;
        explicit = gtidEvent.impliesBegin();
    }

    /** Creates a group whose first events lie before the position at which reading began. */
    static EventGroup withMissingStart(BinlogOffset start) {
        EventGroup group = new EventGroup(GtidEvent.NONE, start);
        group.missingStart = true;
        group.explicit = true;
        return group;
    }

    /** The group's GTID, or its start position if it has no GTID. */
    public String id() {
        return String.valueOf(gtidEvent.gtid() == null ? start : gtidEvent.gtid());
    }

    public @Nullable Gtid gtid() {
        return gtidEvent.gtid();
    }

    public BinlogOffset start() {
        return start;
    }

    /** Whether reading began after the group's first events. */
    public boolean isMissingStart() {
        return missingStart;
    }

    /** Whether the group lasts until an explicit end, such as COMMIT, rather than for a single statement. */
    public boolean isExplicit() {
        return explicit;
    }

    /** The id of the connection that ran the group, or 0 if the binlog does not record it. */
    public long threadId() {
        return threadId;
    }

    /**
     * The commit time of a group that has ended. If the binlog has no commit times, this is the start of the last
     * statement.
     */
    public long commitMicros() {
        return gtidEvent.commitMicros() != 0 ? gtidEvent.commitMicros() : lastEventEpochSecond * 1_000_000;
    }

    /** How the group ended, or null while it is open. */
    public @Nullable Ending ending() {
        return ending;
    }

    /** The XA transaction that this group prepares, commits or rolls back, or null for any other group. */
    public @Nullable Xid xid() {
        return xid;
    }

    boolean isProvisionalAlter() {
        return gtidEvent.provisionalAlter();
    }
}
