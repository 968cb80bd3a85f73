package dev.cistern.reader.mysql.transaction;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.cursor.XaPrepareIndex;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.schema.LayoutResolver;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.mysql.sql.Xid;
import dev.cistern.reader.mysql.connection.BinlogSource;
import dev.cistern.reader.mysql.decode.EventDecoder;
import dev.cistern.reader.mysql.decode.StatementDecoder;
import dev.cistern.reader.mysql.decode.UnsupportedEvents;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionTracker;
import dev.cistern.reader.mysql.snapshot.BinlogProgress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Follows a log from one transaction to the next, and decides what becomes of each. */
public final class MySqlTransactionAssembler {
    private static final String UNKNOWN_COLUMNS =
            "Give its CREATE TABLE as of this place in schema.file, or exclude the table, or " + BinlogSource.REPOSITION
                    + "; binlog_row_metadata=FULL prevents this";

    private final Capture capture;
    private final BinlogSource origin;
    private final PositionTracker progress;
    private final BinlogProgress trail;
    private final LayoutResolver layouts;
    private final StatementDecoder statements;
    private final EventDecoder changes;
    private final XaPrepareIndex prepares;

    /** XA transactions between their two phases. They do not hold the position back: {@link #prepares} finds them again. */
    private final Map<Xid, Transaction> prepared = new HashMap<>();

    private @Nullable Transaction open;
    private boolean started;

    public MySqlTransactionAssembler(
            Capture capture,
            BinlogSource origin,
            SchemaHistory history,
            MySqlPosition from,
            BinlogProgress trail,
            boolean recordsStatements) {
        this.trail = trail;
        this.capture = capture;
        this.origin = origin;
        progress = new PositionTracker(from, origin.purged());
        layouts = new LayoutResolver(history, origin, origin, UNKNOWN_COLUMNS);
        statements = new StatementDecoder(capture, history, recordsStatements, origin.isOceanBase());
        changes = new EventDecoder(capture, layouts, layouts::at, statements, origin.isOceanBase());
        prepares = new XaPrepareIndex(origin);
    }

    /** Reads until the cursor runs dry. */
    public void drain(BinlogCursor cursor) {
        cursor.walk(() -> {
            EventGroup group = cursor.group();
            if (group == null) {
                passLogEvent(cursor);
            } else {
                passGroupEvent(cursor, group);
            }
            if (open == null) {
                trail.pass(cursor.end());
            }
            return true;
        });
    }

    private void passLogEvent(BinlogCursor cursor) {
        Event event = cursor.event();
        EventDecoder.requireHarmless(event);
        if (event.type() == EventType.HEARTBEAT || event.type() == EventType.HEARTBEAT_V2) {
            // A dump by GTID leaves transactions out, and only this says where they end.
            if (open == null) {
                trail.pass(new BinlogOffset(cursor.end().file(), event.nextPosition()));
            }
            capture.caughtUp();
            origin.review(false);
        } else if (progress.follow(cursor) && started) {
            capture.advance(progress.position());
        } else if (event.type() == EventType.FORMAT_DESCRIPTION && !started) {
            // Every dump opens with this event, which shows that the server has accepted the position.
            capture.started(progress.position());
            started = true;
        }
    }

    private void passGroupEvent(BinlogCursor cursor, EventGroup group) {
        if (cursor.opensGroup()) {
            EventDecoder.requireWhole(cursor, group);
            open = capture.transactions().begin(group.id(), progress.position());
        }
        Transaction transaction = requireNonNull(open);
        changes.add(cursor, transaction);
        EventGroup.Ending ending = group.ending();
        if (ending == null) {
            return;
        }
        open = null;
        Xid xid = group.xid();
        if (xid != null && ending == EventGroup.Ending.PREPARE) {
            transaction.prepare();
            Optional.ofNullable(prepared.put(xid, transaction)).ifPresent(Transaction::rollback);
        } else if (xid != null) {
            transaction.rollback();
            transaction = prepared.remove(xid);
            transaction =
                    transaction == null && ending == EventGroup.Ending.COMMIT ? readAgain(xid, group) : transaction;
        }
        progress.follow(cursor);
        trail.meet(progress.position());
        if (transaction != null && ending == EventGroup.Ending.COMMIT) {
            commit(cursor, group, transaction);
        } else {
            if (transaction != null && ending == EventGroup.Ending.ROLLBACK) {
                transaction.rollback();
            }
            capture.advance(progress.position());
        }
        origin.review(statements.takeDdlSeen());
    }

    private void commit(BinlogCursor cursor, EventGroup group, Transaction transaction) {
        BinlogOffset end = cursor.end();
        Fields fields = Fields.NONE
                .with(Field.SERVER_ID, cursor.event().serverId())
                .with(Field.LOG_FILE, end.file())
                .with(Field.THREAD, group.threadId());
        TransactionInfo info = new TransactionInfo(
                group.id(), group.timeMicros(), group.gtid() == null ? fields : fields.with(Field.HAS_GTID, 1));
        capture.commit(new Commit(info, end.toString(), transaction.commit()), progress.position());
    }

    /** The rows of an XA transaction that was prepared before this attempt's start. */
    private Transaction readAgain(Xid xid, EventGroup outcome) {
        BinlogOffset start = prepares.find(xid, outcome.start())
                .orElseThrow(() -> CisternException.fatal(
                        "The XA transaction " + xid + " commits here, and the binlog that holds its rows is gone",
                        UnsupportedEvents.SKIP_IT));
        Function<TableMap, TableLayout> asThen = layouts.between(start, outcome.start());
        EventDecoder earlier =
                new EventDecoder(capture, layouts, (map, point) -> asThen.apply(map), statements, origin.isOceanBase());
        Transaction transaction = capture.transactions().begin(outcome.id(), progress.position());
        try (BinlogCursor cursor = new BinlogCursor(origin.read(start))) {
            boolean whole = cursor.walk(() -> {
                if (cursor.group() != null) {
                    earlier.add(cursor, transaction);
                }
                return cursor.group() == null || cursor.openGroup() != null;
            });
            if (!whole) {
                throw CisternException.retry(
                        "The binlog ended inside the XA transaction at " + start,
                        "Check the source; Cistern keeps trying");
            }
        }
        return transaction;
    }
}
