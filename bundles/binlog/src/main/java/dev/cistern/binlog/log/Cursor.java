package dev.cistern.binlog.log;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.memory.LargeRows;
import dev.cistern.binlog.event.Damage;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.event.Payload;
import dev.cistern.binlog.event.Query;
import dev.cistern.binlog.event.Xid;
import dev.cistern.binlog.gtid.GtidEvent;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.binlog.sql.Statements;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Stands on one event after another, those inside compressed transactions included, and groups them. */
public final class Cursor implements AutoCloseable {
    /** A statement, and what it means. */
    public record Statement(Query query, Effect effect) {}

    private final EventSource source;
    private byte @Nullable [] payloadBuffer;
    private @Nullable Payload payload;
    private boolean packed;

    private @Nullable Event event;
    private @Nullable Statement statement;
    private @Nullable Group open;
    private @Nullable Group group;
    private @Nullable Group interrupted;
    private boolean opens;

    public Cursor(EventSource source) {
        this.source = source;
    }

    /**
     * Calls a step at each further event, until it returns false. A failure of either gets the event's place.
     *
     * @return false if the source ran dry first
     */
    public boolean walk(BooleanSupplier step) {
        try {
            while (next()) {
                if (!step.getAsBoolean()) {
                    return true;
                }
            }
            return false;
        } catch (RuntimeException e) {
            throw Damage.at(source.eventStart(), e);
        }
    }

    public Event event() {
        return requireNonNull(event);
    }

    /** Where the event starts, or the compressed transaction that it is in. */
    public LogPoint start() {
        return source.eventStart();
    }

    public LogPoint end() {
        return source.point();
    }

    /** Whether the event lies inside a compressed transaction. */
    public boolean isPacked() {
        return packed;
    }

    /** Null unless the event holds one. */
    public @Nullable Statement statement() {
        return statement;
    }

    /** The group that the event belongs to; null for one that is about the log itself. */
    public @Nullable Group group() {
        return group;
    }

    /** The group that has begun and not ended. */
    public @Nullable Group openGroup() {
        return open;
    }

    /** Whether the event is its group's first. */
    public boolean opensGroup() {
        return opens;
    }

    /** The group that was still open when this event began another, and so never ends. */
    public @Nullable Group interrupted() {
        return interrupted;
    }

    @Override
    public void close() {
        LargeRows.release();
        closePayload();
        source.close();
    }

    private boolean next() {
        LargeRows.release();
        Event read = payload == null ? null : payload.poll();
        packed = read != null;
        if (read == null) {
            closePayload();
            read = source.poll();
            if (read == null) {
                return false;
            }
        }
        statement = null;
        interrupted = null;
        opens = false;
        group = place(read);
        if (group != null) {
            group.lastSecond = read.epochSecond();
            open = group.ending == null ? group : null;
            if (open == null && payload != null) {
                read = payload.endWith(read);
            }
        }
        event = read;
        return true;
    }

    /** Finds the event's group, and notes there what the event does to it. */
    private @Nullable Group place(Event read) {
        GtidEvent opening = GtidEvent.of(read);
        if (opening != null) {
            return begin(opening, false);
        }
        return switch (read.type()) {
            case QUERY, COMPRESSED_QUERY, EXECUTE_LOAD_QUERY -> placeStatement(Query.of(read));
            case INTVAR, RAND, USER_VAR -> current(false);
            case XID -> end(current(true), Group.Ending.COMMIT);
            case XA_PREPARE -> prepare(read.body());
            case TRANSACTION_PAYLOAD -> unpack(read);
            case FORMAT_DESCRIPTION,
                    ROTATE,
                    STOP,
                    PREVIOUS_GTIDS,
                    GTID_LIST,
                    BINLOG_CHECKPOINT,
                    START_ENCRYPTION,
                    HEARTBEAT,
                    HEARTBEAT_V2 -> null;
            case INCIDENT -> open == null || open.explicit ? open : end(open, Group.Ending.COMMIT);
            case UNKNOWN -> open;
            default -> current(true);
        };
    }

    private Group placeStatement(Query query) {
        Effect effect = open != null && open.isTentative() ? Effect.Marker.NOTHING : Statements.effectOf(query);
        statement = new Statement(query, effect);
        boolean begins = effect == Effect.Marker.BEGIN;
        boolean ends = effect == Effect.Marker.COMMIT || effect == Effect.Marker.ROLLBACK;
        Group current = begins && open != null && open.explicit ? begin(GtidEvent.NONE, false) : current(ends);
        current.threadId = query.threadId();
        current.explicit |= begins;
        if (effect instanceof Effect.XaOutcome outcome) {
            current.xid = outcome.xid();
            return end(current, outcome.committed() ? Group.Ending.COMMIT : Group.Ending.ROLLBACK);
        }
        if (effect == Effect.Marker.ROLLBACK) {
            return end(current, Group.Ending.ROLLBACK);
        }
        return ends || !current.explicit ? end(current, Group.Ending.COMMIT) : current;
    }

    private Group prepare(ByteReader body) {
        Group current = current(true);
        boolean onePhase = body.u8() != 0;
        current.xid = onePhase ? null : Xid.read(body);
        return end(current, onePhase ? Group.Ending.COMMIT : Group.Ending.PREPARE);
    }

    private Group unpack(Event outer) {
        if (payload != null) {
            throw Damage.of("one compressed transaction holds another");
        }
        if (payloadBuffer == null) {
            payloadBuffer = new byte[EventParser.BUFFER_BYTES];
        }
        payload = new Payload(outer, payloadBuffer);
        return current(false);
    }

    /** The open group, or a new one, which lacks its head if this event cannot be a first. */
    private Group current(boolean headless) {
        return open != null ? open : begin(GtidEvent.NONE, headless);
    }

    private Group begin(GtidEvent opening, boolean headless) {
        interrupted = open;
        opens = true;
        return new Group(opening, start(), headless);
    }

    private static Group end(Group ended, Group.Ending ending) {
        ended.ending = ending;
        return ended;
    }

    private void closePayload() {
        if (payload != null) {
            payload.close();
            payload = null;
        }
    }
}
