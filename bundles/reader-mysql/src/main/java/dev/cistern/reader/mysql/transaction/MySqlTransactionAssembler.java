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
import dev.cistern.binlog.cursor.EventGroup.Ending;
import dev.cistern.binlog.cursor.StatementLookahead;
import dev.cistern.binlog.cursor.XaPrepareIndex;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.schema.LayoutResolver;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.mysql.sql.Xid;
import dev.cistern.reader.mysql.cascade.CascadeTracker;
import dev.cistern.reader.mysql.connection.BinlogSource;
import dev.cistern.reader.mysql.decode.EventDecoder;
import dev.cistern.reader.mysql.decode.StatementDecoder;
import dev.cistern.reader.mysql.decode.StatementPolicy;
import dev.cistern.reader.mysql.partition.PartitionHistory;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionTracker;
import dev.cistern.reader.mysql.snapshot.BinlogProgress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Groups binlog events into transactions, commits or discards each, and keeps the store's position in step. Only the
 * capture thread uses an instance.
 */
public final class MySqlTransactionAssembler {
    private static final String UNKNOWN_COLUMNS_REMEDY =
            "Put the table's CREATE TABLE as of this position in schema.file, or exclude the table, or "
                    + BinlogSource.REPOSITION_REMEDY + "; binlog_row_metadata=FULL prevents this";

    private final Capture capture;
    private final BinlogSource binlog;
    private final PositionTracker tracker;
    private final BinlogProgress snapshotProgress;
    private final LayoutResolver layouts;
    private final StatementDecoder statements;
    private final EventDecoder eventDecoder;
    private final CascadeTracker cascades;
    private final PartitionHistory partitions;
    private final XaPrepareIndex prepareIndex;

    /**
     * XA transactions that are prepared and not yet committed or rolled back. They do not hold the store's position
     * back: after a restart, {@link #prepareIndex} finds their rows in the binlog again.
     */
    private final Map<Xid, Transaction> prepared = new HashMap<>();

    private @Nullable Transaction open;
    private boolean started;

    public MySqlTransactionAssembler(
            Capture capture,
            BinlogSource binlog,
            SchemaHistory history,
            MySqlPosition from,
            BinlogProgress snapshotProgress,
            StatementPolicy statementPolicy) {
        this.snapshotProgress = snapshotProgress;
        this.capture = capture;
        this.binlog = binlog;
        tracker = new PositionTracker(from, binlog.purged());
        layouts = new LayoutResolver(history, binlog, binlog, UNKNOWN_COLUMNS_REMEDY);
        cascades = new CascadeTracker(capture, history::canonical);
        partitions = new PartitionHistory(capture, history::canonical, binlog.partitionCatalogue(), newLookahead());
        statements = new StatementDecoder(capture, history, statementPolicy, cascades, partitions);
        eventDecoder = new EventDecoder(capture, layouts, layouts::resolve, statements, cascades, binlog.isOceanBase());
        prepareIndex = new XaPrepareIndex(binlog);
    }

    /** Starts to derive cascades. Call this or {@link #ignoreCascades} before the first event. */
    public void deriveCascades(Optional<Path> schemaFile) {
        cascades.start(binlog.cascadeServer(), schemaFile, newLookahead());
    }

    public void ignoreCascades() {
        cascades.discardHistory();
    }

    /** Processes events until the cursor has no more. */
    public void drain(BinlogCursor cursor) {
        cursor.advanceWhile(() -> {
            EventGroup group = cursor.group();
            if (group == null) {
                handleControlEvent(cursor);
            } else {
                handleTransactionEvent(cursor, group);
            }
            if (open == null) {
                snapshotProgress.markDelivered(cursor.eventEnd());
            }
            return true;
        });
    }

    /** Handles an event that belongs to no transaction, such as a heartbeat or a format description. */
    private void handleControlEvent(BinlogCursor cursor) {
        Event event = cursor.event();
        EventDecoder.requireSkippable(event);
        if (event.type() == EventType.HEARTBEAT || event.type() == EventType.HEARTBEAT_V2) {
            // A dump by GTID skips the transactions already processed, and only a heartbeat tells where they end.
            if (open == null) {
                snapshotProgress.markDelivered(
                        new BinlogOffset(cursor.eventEnd().file(), event.nextPosition()));
                eventDecoder.confirmForeignKeys();
                partitions.readDueTables();
            }
            capture.caughtUp();
        } else if (tracker.advance(cursor) && started) {
            capture.advance(tracker.position());
        } else if (event.type() == EventType.FORMAT_DESCRIPTION && !started) {
            // Every dump starts with this event, so receiving it shows that the server has accepted the position.
            partitions.start();
            capture.started(tracker.position());
            started = true;
        }
    }

    private void handleTransactionEvent(BinlogCursor cursor, EventGroup group) {
        if (cursor.opensGroup()) {
            EventDecoder.requireIntactBoundary(cursor, group);
            open = capture.transactions().begin(group.id(), tracker.position());
        }
        if (cursor.event().type() == EventType.TABLE_MAP) {
            partitions.readDueTables();
        }
        Transaction transaction = requireNonNull(open);
        eventDecoder.add(cursor, transaction);
        Ending ending = group.ending();
        if (ending == null) {
            return;
        }
        open = null;
        Xid xid = group.xid();
        if (xid != null && ending == Ending.PREPARE) {
            transaction.prepare();
            Optional.ofNullable(prepared.put(xid, transaction)).ifPresent(Transaction::rollback);
        } else if (xid != null) {
            // XA COMMIT and XA ROLLBACK form a group of their own, which holds no rows.
            transaction.rollback();
            transaction = prepared.remove(xid);
            transaction = transaction == null && ending == Ending.COMMIT ? rereadPrepared(xid, group) : transaction;
        }
        tracker.advance(cursor);
        snapshotProgress.transactionEnded(tracker.position());
        if (transaction != null && ending == Ending.COMMIT) {
            commit(cursor, group, transaction);
        } else {
            if (transaction != null && ending == Ending.ROLLBACK) {
                transaction.rollback();
            }
            capture.advance(tracker.position());
        }
    }

    private void commit(BinlogCursor cursor, EventGroup group, Transaction transaction) {
        BinlogOffset end = cursor.eventEnd();
        Fields fields = Fields.NONE
                .with(Field.SERVER_ID, cursor.event().serverId())
                .with(Field.LOG_FILE, end.file())
                .with(Field.THREAD, group.threadId());
        TransactionInfo info = new TransactionInfo(
                group.id(), group.commitMicros(), group.gtid() == null ? fields : fields.with(Field.HAS_GTID, 1));
        capture.commit(new Commit(info, end.toString(), cascades.commit(transaction)), tracker.position());
    }

    /** Reads from the binlog the rows of an XA transaction that was prepared before this attempt's start position. */
    private Transaction rereadPrepared(Xid xid, EventGroup outcome) {
        BinlogOffset start = prepareIndex
                .find(xid, outcome.start())
                .orElseThrow(() -> CisternException.fatal(
                        "The XA transaction " + xid + " commits here, and the binlog that holds its rows is gone",
                        EventDecoder.SKIP_REMEDY));
        Function<TableMap, TableLayout> layoutAtPrepare = layouts.resolverForEarlier(start, outcome.start());
        EventDecoder prepareDecoder = new EventDecoder(
                capture,
                layouts,
                (map, position) -> layoutAtPrepare.apply(map),
                statements,
                cascades,
                binlog.isOceanBase());
        Transaction transaction = capture.transactions().begin(outcome.id(), tracker.position());
        try (BinlogCursor cursor = new BinlogCursor(binlog.read(start))) {
            boolean complete = cursor.advanceWhile(() -> {
                if (cursor.group() != null) {
                    prepareDecoder.add(cursor, transaction);
                }
                return cursor.group() == null || cursor.openGroup() != null;
            });
            if (!complete) {
                throw CisternException.retry(
                        "The binlog ended inside the XA transaction at " + start,
                        "Check the source; Cistern keeps trying");
            }
        }
        return transaction;
    }

    private StatementLookahead newLookahead() {
        return new StatementLookahead(
                binlog,
                () -> binlog.readToEnd(tracker.position()),
                () -> tracker.position().coordinates());
    }
}
