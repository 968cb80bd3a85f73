package dev.cistern.binlog.cursor;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.QueryEvent;
import dev.cistern.binlog.event.TransactionPayload;
import dev.cistern.binlog.gtid.GtidEvent;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.StatementParser;
import dev.cistern.mysql.sql.Xid;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Stands on one event after another, those inside compressed transactions included, and groups them. */
public final class BinlogCursor implements AutoCloseable {
    /** A statement, and what it means. */
    public record Statement(LoggedStatement query, StatementEffect effect) {}

    private final EventSource source;
    private byte @Nullable [] payloadBuffer;
    private @Nullable TransactionPayload payload;
    private boolean packed;

    private @Nullable Event event;
    private @Nullable Statement statement;
    private @Nullable EventGroup open;
    private @Nullable EventGroup group;
    private @Nullable EventGroup interrupted;
    private boolean opens;

    public BinlogCursor(EventSource source) {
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
            throw CorruptEventException.at(source.eventStart(), e);
        }
    }

    public Event event() {
        return requireNonNull(event);
    }

    /** Where the event starts, or the compressed transaction that it is in. */
    public BinlogOffset start() {
        return source.eventStart();
    }

    public BinlogOffset end() {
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
    public @Nullable EventGroup group() {
        return group;
    }

    /** The group that has begun and not ended. */
    public @Nullable EventGroup openGroup() {
        return open;
    }

    /** Whether the event is its group's first. */
    public boolean opensGroup() {
        return opens;
    }

    /** The group that was still open when this event began another, and so never ends. */
    public @Nullable EventGroup interrupted() {
        return interrupted;
    }

    @Override
    public void close() {
        LargeRowLimiter.release();
        closePayload();
        source.close();
    }

    private boolean next() {
        LargeRowLimiter.release();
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
    private @Nullable EventGroup place(Event read) {
        GtidEvent opening = GtidEvent.of(read);
        if (opening != null) {
            return begin(opening, false);
        }
        return switch (read.type()) {
            case QUERY, COMPRESSED_QUERY, EXECUTE_LOAD_QUERY -> placeStatement(QueryEvent.read(read));
            case INTVAR, RAND, USER_VAR -> current(false);
            case XID -> end(current(true), EventGroup.Ending.COMMIT);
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
            case INCIDENT -> open == null || open.explicit ? open : end(open, EventGroup.Ending.COMMIT);
            case UNKNOWN -> open;
            default -> current(true);
        };
    }

    private EventGroup placeStatement(LoggedStatement query) {
        StatementEffect effect =
                open != null && open.isTentative() ? StatementEffect.Marker.NOTHING : StatementParser.effectOf(query);
        statement = new Statement(query, effect);
        boolean begins = effect == StatementEffect.Marker.BEGIN;
        boolean ends = effect == StatementEffect.Marker.COMMIT || effect == StatementEffect.Marker.ROLLBACK;
        EventGroup current = begins && open != null && open.explicit ? begin(GtidEvent.NONE, false) : current(ends);
        current.threadId = query.threadId();
        current.explicit |= begins;
        if (effect instanceof StatementEffect.XaOutcome outcome) {
            current.xid = outcome.xid();
            return end(current, outcome.committed() ? EventGroup.Ending.COMMIT : EventGroup.Ending.ROLLBACK);
        }
        if (effect == StatementEffect.Marker.ROLLBACK) {
            return end(current, EventGroup.Ending.ROLLBACK);
        }
        return ends || !current.explicit ? end(current, EventGroup.Ending.COMMIT) : current;
    }

    private EventGroup prepare(ByteReader body) {
        EventGroup current = current(true);
        boolean onePhase = body.u8() != 0;
        current.xid = onePhase ? null : Xid.read(body);
        return end(current, onePhase ? EventGroup.Ending.COMMIT : EventGroup.Ending.PREPARE);
    }

    private EventGroup unpack(Event outer) {
        if (payload != null) {
            throw CorruptEventException.of("one compressed transaction holds another");
        }
        if (payloadBuffer == null) {
            payloadBuffer = new byte[EventParser.BUFFER_BYTES];
        }
        payload = new TransactionPayload(outer, payloadBuffer);
        return current(false);
    }

    /** The open group, or a new one, which lacks its head if this event cannot be a first. */
    private EventGroup current(boolean headless) {
        return open != null ? open : begin(GtidEvent.NONE, headless);
    }

    private EventGroup begin(GtidEvent opening, boolean headless) {
        interrupted = open;
        opens = true;
        return new EventGroup(opening, start(), headless);
    }

    private static EventGroup end(EventGroup ended, EventGroup.Ending ending) {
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
