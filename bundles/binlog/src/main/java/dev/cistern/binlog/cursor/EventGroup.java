package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.Gtid;
import dev.cistern.binlog.gtid.GtidEvent;
import dev.cistern.mysql.sql.Xid;
import org.jspecify.annotations.Nullable;

/** The events of one transaction or one piece of DDL, as far as a cursor has come. */
public final class EventGroup {
    /** How a group ends. */
    public enum Ending {
        COMMIT,
        ROLLBACK,
        /** The first phase of an XA transaction; a later group commits it or rolls it back. */
        PREPARE
    }

    private final GtidEvent opening;
    private final BinlogOffset start;
    private final boolean headless;

    boolean explicit;
    long threadId;
    long lastSecond;

    @Nullable
    Ending ending;

    @Nullable
    Xid xid;

    EventGroup(GtidEvent opening, BinlogOffset start, boolean headless) {
        this.opening = opening;
        this.start = start;
        this.headless = headless;
        explicit = headless || opening.begins();
    }

    /** Its GTID, or where it starts if it has none. */
    public String id() {
        return String.valueOf(opening.gtid() == null ? start : opening.gtid());
    }

    public @Nullable Gtid gtid() {
        return opening.gtid();
    }

    public BinlogOffset start() {
        return start;
    }

    /** Whether the events that open it were not seen. */
    public boolean isHeadless() {
        return headless;
    }

    /** Whether it lasts until an event that ends it, rather than for one statement. */
    public boolean isExplicit() {
        return explicit;
    }

    /** The connection that ran it; 0 if the log does not say. */
    public long threadId() {
        return threadId;
    }

    /** When it committed, once it has ended. Logs without commit times give the start of its last statement. */
    public long timeMicros() {
        return opening.commitMicros() != 0 ? opening.commitMicros() : lastSecond * 1_000_000;
    }

    /** Null while it is open. */
    public @Nullable Ending ending() {
        return ending;
    }

    /** The XA transaction that it prepares, or whose second phase it is; null for any other group. */
    public @Nullable Xid xid() {
        return xid;
    }

    boolean isTentative() {
        return opening.tentative();
    }
}
