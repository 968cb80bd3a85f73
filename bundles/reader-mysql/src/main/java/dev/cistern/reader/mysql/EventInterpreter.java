package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.Gtid;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.event.Query;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.binlog.sql.Statements;
import dev.cistern.reader.mysql.schema.Catalogue;
import dev.cistern.reader.mysql.schema.TableLayouts;
import dev.cistern.reader.mysql.server.BinlogStream;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns events into transactions. An event that may hold a change is stored, filtered or refused, never skipped. */
final class EventInterpreter {
    private final Capture capture;
    private final RowChanges rows;
    private final StatementChanges statements;

    private MySqlPosition position;
    private boolean started;
    private @Nullable Group group;

    /** The events from a GTID to the end of its transaction. */
    private static final class Group {
        final Gtid gtid;
        final Transaction changes;
        boolean explicit;
        long threadId;

        Group(Gtid gtid, Transaction changes) {
            this.gtid = gtid;
            this.changes = changes;
        }
    }

    EventInterpreter(Capture capture, TableLayouts layouts, MySqlPosition from) {
        this.capture = capture;
        position = from;
        Predicate<TableId> captured = table -> !Catalogue.isSystem(table) && capture.includes(table);
        rows = new RowChanges(capture, layouts, captured);
        statements = new StatementChanges(capture, layouts, captured);
    }

    /** Reads until the stream fails, as it does when it is closed. */
    void follow(BinlogStream stream) {
        while (true) {
            Event event = stream.next();
            try {
                interpret(event, stream.eventStart(), stream.point());
            } catch (CisternException e) {
                throw e.at("At " + stream.eventStart());
            } catch (IndexOutOfBoundsException | ArithmeticException e) {
                throw EventParser.damaged("its contents do not add up (" + e.getMessage() + ")")
                        .because(e)
                        .at("At " + stream.eventStart());
            }
        }
    }

    private void interpret(Event event, LogPoint start, LogPoint end) {
        switch (event.type()) {
            case TABLE_MAP -> {
                open();
                rows.map(event, start);
            }
            case WRITE_ROWS,
                    UPDATE_ROWS,
                    DELETE_ROWS,
                    WRITE_ROWS_V1,
                    UPDATE_ROWS_V1,
                    DELETE_ROWS_V1,
                    PARTIAL_UPDATE_ROWS -> rows.decode(event, start, open().changes);
            case GTID, ANONYMOUS_GTID -> begin(Gtid.of(event), start);
            case QUERY -> query(event, end);
            case XID -> commit(event, end);
            case FORMAT_DESCRIPTION -> enterFile(event, end);
            case HEARTBEAT, HEARTBEAT_V2 -> capture.caughtUp();
            case ROTATE, STOP, PREVIOUS_GTIDS, ROWS_QUERY, INTVAR, RAND, USER_VAR, TRANSACTION_CONTEXT, VIEW_CHANGE -> {
                // They change no row. The statement that a variable belongs to is judged when it comes.
            }
            case BEGIN_LOAD_QUERY, EXECUTE_LOAD_QUERY -> throw Refusals.statementFormat("a table");
            case XA_PREPARE -> throw Refusals.xa();
            case TRANSACTION_PAYLOAD ->
                throw Refusals.unreadable("A compressed transaction", "Set binlog_transaction_compression=OFF");
            case TAGGED_GTID ->
                throw Refusals.unreadable("A transaction with a tagged GTID", "Stop setting tags in gtid_next");
            case INCIDENT -> throw Refusals.incident();
            case UNKNOWN -> {
                if (!event.isIgnorable()) {
                    throw Refusals.unreadable(
                            "An event of the unknown type " + event.code(), "Turn off the feature that writes it");
                }
            }
        }
    }

    /** Every dump opens with a file's format description, which shows that the server has accepted the position. */
    private void enterFile(Event description, LogPoint point) {
        if (group != null) {
            throw EventParser.damaged("the file before it ends inside a transaction");
        }
        MySqlPosition here = position.at(point);
        if (here.gtids() == null && here.fileCreated() != 0 && here.fileCreated() != description.epochSecond()) {
            throw CisternException.fatal(
                    point.file() + " is not the file that the store was reading: the server's binlog was reset",
                    MySqlPosition.START_ANEW);
        }
        // A dump by GTID opens at the start of a file, before transactions that it will leave out.
        boolean behind = point.compareTo(position.point()) < 0
                && point.file().equals(position.point().file());
        position = (behind ? position : here).inFileCreated(description.epochSecond());
        if (started) {
            capture.advance(position);
        } else {
            capture.started(position);
            started = true;
        }
    }

    private void begin(Gtid gtid, LogPoint start) {
        if (group != null) {
            throw EventParser.damaged("it begins a transaction inside another");
        }
        String id = gtid.source() == null ? start.toString() : gtid.source() + ":" + gtid.number();
        group = new Group(gtid, capture.transactions().begin(id, position));
    }

    private void query(Event event, LogPoint end) {
        Query query = Query.of(event);
        Effect effect = Statements.effectOf(query);
        Group current = open();
        current.threadId = query.threadId();
        if (effect == Effect.Boundary.BEGIN) {
            current.explicit = true;
        } else if (effect == Effect.Boundary.COMMIT) {
            commit(event, end);
        } else if (effect == Effect.Boundary.ROLLBACK) {
            current.changes.rollback();
            capture.advance(close(current, end));
        } else if (effect == Effect.Boundary.XA) {
            throw Refusals.xa();
        } else if (effect instanceof Effect.Savepoint savepoint) {
            current.changes.savepoint(savepoint.name());
        } else if (effect instanceof Effect.RollbackTo target) {
            if (!current.changes.rollbackTo(target.name())) {
                throw EventParser.damaged("it rolls back to the unknown savepoint " + target.name());
            }
        } else {
            statements.apply(query, effect, current.changes);
            rows.forgetTables();
            if (!current.explicit) {
                commit(event, end);
            }
        }
    }

    private void commit(Event last, LogPoint end) {
        Group current = open();
        long commitMicros = current.gtid.commitMicros();
        Fields fields = Fields.NONE
                .with(Field.SERVER_ID, last.serverId())
                .with(Field.LOG_FILE, end.file())
                .with(Field.THREAD, current.threadId);
        TransactionInfo info = new TransactionInfo(
                current.changes.id(),
                commitMicros != 0 ? commitMicros : last.epochSecond() * 1_000_000,
                current.gtid.source() == null ? fields : fields.with(Field.HAS_GTID, 1));
        capture.commit(new Commit(info, end.toString(), current.changes.commit()), close(current, end));
    }

    private MySqlPosition close(Group ended, LogPoint end) {
        group = null;
        position = position.after(ended.gtid, end);
        return position;
    }

    private Group open() {
        if (group == null) {
            throw CisternException.fatal(
                    "Capture began inside a transaction",
                    "Purge the store and create it with a start between transactions, such as a commit record's position");
        }
        return group;
    }
}
