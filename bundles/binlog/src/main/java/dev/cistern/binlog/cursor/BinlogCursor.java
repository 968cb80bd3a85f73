package dev.cistern.binlog.cursor;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.cursor.EventGroup.Ending;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.PositionedException;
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

/**
 * Iterates over the events of a source, including those inside compressed transactions, and assigns each to an
 * {@link EventGroup}. The accessors describe the current event. One thread uses a cursor, and closing the cursor closes
 * its source.
 */
public final class BinlogCursor implements AutoCloseable {
    /** A logged statement and the result of parsing it. */
    public record Statement(LoggedStatement query, StatementEffect effect) {}

    private final EventSource source;
    private byte @Nullable [] payloadBuffer;
    private @Nullable TransactionPayload payload;
    private boolean inCompressedTransaction;

    private @Nullable Event event;
    private @Nullable Statement statement;
    private @Nullable EventGroup openGroup;
    private @Nullable EventGroup group;
    private @Nullable EventGroup abandonedGroup;
    private boolean opensGroup;

    public BinlogCursor(EventSource source) {
        this.source = source;
    }

    /**
     * Advances event by event and calls the step for each, until the step returns false. A failure of reading or of the
     * step is rethrown with the event's position.
     *
     * @return true if the step stopped the iteration, or false if the source ran out of events
     */
    public boolean advanceWhile(BooleanSupplier step) {
        try {
            while (next()) {
                if (!step.getAsBoolean()) {
                    return true;
                }
            }
            return false;
        } catch (RuntimeException e) {
            throw PositionedException.wrap(source.eventStart(), e);
        }
    }

    public Event event() {
        return requireNonNull(event);
    }

    /** The position at which the event starts, or at which its enclosing compressed transaction starts. */
    public BinlogOffset eventStart() {
        return source.eventStart();
    }

    public BinlogOffset eventEnd() {
        return source.position();
    }

    public boolean isInCompressedTransaction() {
        return inCompressedTransaction;
    }

    /** The statement of a query event, or null for any other event. */
    public @Nullable Statement statement() {
        return statement;
    }

    /** The event's group, or null for an event about the binlog itself, such as a rotate event. */
    public @Nullable EventGroup group() {
        return group;
    }

    /** The group that has begun and not yet ended, or null between groups. */
    public @Nullable EventGroup openGroup() {
        return openGroup;
    }

    /** Whether the event is the first of its group. */
    public boolean opensGroup() {
        return opensGroup;
    }

    /** The group that was still open when the current event began a new one, or null. Such a group never ends. */
    public @Nullable EventGroup abandonedGroup() {
        return abandonedGroup;
    }

    @Override
    public void close() {
        LargeRowLimiter.release();
        closePayload();
        source.close();
    }

    private boolean next() {
        LargeRowLimiter.release();
        Event nextEvent = payload == null ? null : payload.poll();
        inCompressedTransaction = nextEvent != null;
        if (nextEvent == null) {
            closePayload();
            nextEvent = source.poll();
            if (nextEvent == null) {
                return false;
            }
        }
        statement = null;
        abandonedGroup = null;
        opensGroup = false;
        group = assignGroup(nextEvent);
        if (group != null) {
            group.lastEventEpochSecond = nextEvent.epochSecond();
            openGroup = group.ending == null ? group : null;
            if (openGroup == null && payload != null) {
                nextEvent = payload.finishAt(nextEvent);
            }
        }
        event = nextEvent;
        return true;
    }

    /** Returns the event's group, after recording in it whether the event begins or ends the group. */
    private @Nullable EventGroup assignGroup(Event nextEvent) {
        GtidEvent gtidEvent = GtidEvent.of(nextEvent);
        if (gtidEvent != null) {
            return begin(new EventGroup(gtidEvent, eventStart()));
        }
        return switch (nextEvent.type()) {
            case QUERY, COMPRESSED_QUERY, EXECUTE_LOAD_QUERY -> assignStatementGroup(QueryEvent.read(nextEvent));
            case INTVAR, RAND, USER_VAR -> openOrBegin();
            case XID -> endGroup(openOrJoin(), Ending.COMMIT);
            case XA_PREPARE -> endWithXaPrepare(nextEvent.body());
            case TRANSACTION_PAYLOAD -> openPayload(nextEvent);
            case FORMAT_DESCRIPTION, PREVIOUS_GTIDS, GTID_LIST, BINLOG_CHECKPOINT, START_ENCRYPTION -> null;
            case ROTATE, STOP, HEARTBEAT, HEARTBEAT_V2 -> null;
            case INCIDENT -> openGroup == null || openGroup.explicit ? openGroup : endGroup(openGroup, Ending.COMMIT);
            case UNKNOWN -> openGroup;
            default -> openOrJoin();
        };
    }

    private EventGroup assignStatementGroup(LoggedStatement query) {
        StatementEffect effect = openGroup != null && openGroup.isProvisionalAlter()
                ? StatementEffect.Marker.NOTHING
                : StatementParser.effectOf(query);
        statement = new Statement(query, effect);
        boolean begins = effect == StatementEffect.Marker.BEGIN;
        boolean ends = effect == StatementEffect.Marker.COMMIT || effect == StatementEffect.Marker.ROLLBACK;
        EventGroup current = begins && openGroup != null && openGroup.explicit
                ? begin(new EventGroup(GtidEvent.NONE, eventStart()))
                : ends ? openOrJoin() : openOrBegin();
        current.threadId = query.threadId();
        current.explicit |= begins;
        if (effect instanceof StatementEffect.XaOutcome outcome) {
            current.xid = outcome.xid();
            return endGroup(current, outcome.committed() ? Ending.COMMIT : Ending.ROLLBACK);
        }
        if (effect == StatementEffect.Marker.ROLLBACK) {
            return endGroup(current, Ending.ROLLBACK);
        }
        return ends || !current.explicit ? endGroup(current, Ending.COMMIT) : current;
    }

    private EventGroup endWithXaPrepare(ByteReader body) {
        EventGroup current = openOrJoin();
        boolean onePhase = body.u8() != 0;
        current.xid = onePhase ? null : Xid.read(body);
        return endGroup(current, onePhase ? Ending.COMMIT : Ending.PREPARE);
    }

    private EventGroup openPayload(Event outer) {
        if (payload != null) {
            throw CorruptEventException.of("one compressed transaction holds another");
        }
        if (payloadBuffer == null) {
            payloadBuffer = new byte[EventParser.BUFFER_BYTES];
        }
        payload = new TransactionPayload(outer, payloadBuffer);
        return openOrBegin();
    }

    /** For an event that can be the first of a group in a log without GTID events. */
    private EventGroup openOrBegin() {
        return openGroup != null ? openGroup : begin(new EventGroup(GtidEvent.NONE, eventStart()));
    }

    /** For an event that is never the first of a group. If no group is open, reading began inside one. */
    private EventGroup openOrJoin() {
        return openGroup != null ? openGroup : begin(EventGroup.withMissingStart(eventStart()));
    }

    private EventGroup begin(EventGroup newGroup) {
        abandonedGroup = openGroup;
        opensGroup = true;
        return newGroup;
    }

    private static EventGroup endGroup(EventGroup ended, Ending ending) {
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
