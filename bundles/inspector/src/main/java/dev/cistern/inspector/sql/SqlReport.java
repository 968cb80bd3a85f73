package dev.cistern.inspector.sql;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Op;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.literal.SqlLiterals;
import dev.cistern.binlog.row.RowScanner;
import dev.cistern.common.json.JsonStrings;
import dev.cistern.inspector.output.Output;
import dev.cistern.inspector.output.TextFormats;
import dev.cistern.inspector.scan.MappedTable;
import dev.cistern.inspector.scan.Report;
import dev.cistern.inspector.scan.ScannedEvent;
import dev.cistern.inspector.scan.TransactionStats;
import dev.cistern.mysql.sql.Identifiers;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.TableChange;
import dev.cistern.mysql.sql.Xid;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code sql} command. It prints nothing until the whole range has been read, so that an error never leaves half a
 * script.
 *
 * <p>A transaction's statements collect in one spool, and move to the script at the commit, or to a third spool at an
 * XA PREPARE. For a flashback, each line is a record and the script is printed backwards.
 */
public final class SqlReport implements Report, AutoCloseable {
    static final String NARROW_REMEDY = "Narrow the range, or leave the table out with --exclude";

    private record Span(long from, long to) {}

    private final Output output;
    private final boolean json;
    private final boolean undo;
    private final ScriptSpool script = new ScriptSpool();
    private final ScriptSpool currentTransaction = new ScriptSpool();
    private final ScriptSpool preparedRows = new ScriptSpool();
    private final Map<Xid, Span> prepared = new HashMap<>();
    private final Map<String, Long> savepoints = new HashMap<>();
    private final ByteWriter text = new ByteWriter();
    private final ByteWriter record = new ByteWriter();
    private long transactions;

    public SqlReport(Output output, boolean json, boolean undo) {
        this.output = output;
        this.json = json;
        this.undo = undo;
    }

    @Override
    public boolean needsWholeRange() {
        return true;
    }

    @Override
    public void event(ScannedEvent scanned) {
        Event event = scanned.event();
        MappedTable table = scanned.table();
        BinlogCursor.Statement statement = scanned.cursor().statement();
        if (table != null && scanned.rows() > 0 && !table.isSequence()) {
            addRows(table, event);
        } else if (statement != null) {
            addStatement(scanned, statement);
        } else if (event.type() == EventType.INCIDENT || (event.type() == EventType.UNKNOWN && !event.isIgnorable())) {
            throw CisternException.fatal(
                    "This event is an incident or of an unknown type, so changes may be missing", "Narrow the range");
        }
    }

    @Override
    public void transaction(TransactionStats transaction) {
        EventGroup group = transaction.group();
        EventGroup.Ending ending = transaction.ending();
        Xid xid = group.xid();
        if (group.isMissingStart() && transaction.isWanted()) {
            throw CisternException.fatal(
                    "The files begin inside the transaction at " + group.start(), "Give the preceding file too");
        }
        if (ending == null && currentTransaction.size() > 0) {
            output.note(
                    "The transaction at " + group.start() + " is left out, since the range does not hold its commit.");
        } else if (xid != null && ending == EventGroup.Ending.PREPARE) {
            long from = preparedRows.size();
            currentTransaction.copy(0, currentTransaction.size(), preparedRows::append);
            prepared.put(xid, new Span(from, preparedRows.size()));
        } else if (xid != null) {
            finishXa(transaction, prepared.remove(xid));
        } else if (ending == EventGroup.Ending.COMMIT) {
            commit(transaction, currentTransaction, new Span(0, currentTransaction.size()));
        }
        currentTransaction.truncate(0);
        savepoints.clear();
    }

    @Override
    public void finish() {
        prepared.forEach((xid, rows) -> {
            if (rows.to > rows.from) {
                output.note("The XA transaction " + xid + " is left out, since the range does not hold its commit.");
            }
        });
        if (script.size() == 0) {
            output.note("No committed change matches.");
            return;
        }
        for (String line : List.of(
                "-- " + (undo ? "Undoes " : "Replays ") + TextFormats.count(transactions, "transaction") + ".",
                "SET NAMES utf8mb4;",
                "SET " + SqlLiterals.SESSION_SETTINGS + ";")) {
            ByteWriter encoded = encode(text.clear().putUtf8(line));
            output.bytes(encoded.array(), 0, encoded.size());
        }
        if (undo) {
            script.copyRecordsBackwards(output::bytes);
        } else {
            script.copy(0, script.size(), output::bytes);
        }
    }

    @Override
    public void close() {
        List.of(script, currentTransaction, preparedRows).forEach(ScriptSpool::close);
    }

    private void addRows(MappedTable table, Event event) {
        RowStatements statements = table.computeAttachment(RowStatements.class, () -> new RowStatements(table));
        Op op = requireNonNull(event.type().rowOp());
        Runnable rows = () ->
                table.rows().forEach(event, () -> add(currentTransaction, statements.write(op, undo, text.clear())));
        if (RowScanner.foreignKeyChecksDisabled(event)) {
            enclose(currentTransaction, List.of("SET foreign_key_checks = 0;"), rows, "SET foreign_key_checks = 1;");
        } else {
            rows.run();
        }
    }

    private void addStatement(ScannedEvent scanned, BinlogCursor.Statement statement) {
        StatementEffect effect = statement.effect();
        if (effect instanceof StatementEffect.Savepoint savepoint) {
            savepoints.put(savepoint.name(), currentTransaction.size());
        } else if (effect instanceof StatementEffect.RollbackTo target) {
            // The savepoint is unknown if the range starts after it. Such a range is refused at the transaction's end.
            currentTransaction.truncate(
                    Math.min(currentTransaction.size(), savepoints.getOrDefault(target.name(), 0L)));
        } else if (effect instanceof StatementEffect.Dml && scanned.wanted()) {
            throw CisternException.fatal(
                    "A change was logged as a statement, so it has no row images: " + excerpt(statement),
                    NARROW_REMEDY);
        } else if (effect instanceof StatementEffect.Ddl && scanned.wanted()) {
            addDdl(scanned.changes(), statement);
        }
    }

    private void addDdl(List<TableChange> changes, BinlogCursor.Statement statement) {
        List<String> creation = CreateStatements.replay(statement.query());
        boolean dropsDatabase =
                statement.effect().changes().stream().anyMatch(SchemaChange.DropDatabase.class::isInstance);
        if (!creation.isEmpty()) {
            if (!undo) {
                creation.forEach(line -> add(script, line));
            }
        } else if (!undo && changes.size() == 1 && changes.get(0).kind() == TableChange.Kind.TRUNCATED) {
            add(script, "TRUNCATE TABLE " + Identifiers.quote(changes.get(0).table()) + ";");
        } else if (dropsDatabase || changes.stream().anyMatch(change -> change.kind() != TableChange.Kind.TUNED)) {
            String reason = changes.stream().anyMatch(change -> change.kind() == TableChange.Kind.TRUNCATED)
                    ? "The log does not hold the rows that this removed: "
                    : "The schema changed inside the range: ";
            throw CisternException.fatal(reason + excerpt(statement), NARROW_REMEDY);
        }
    }

    private void finishXa(TransactionStats outcome, @Nullable Span rows) {
        if (outcome.ending() != EventGroup.Ending.COMMIT) {
            return;
        }
        if (rows == null) {
            throw CisternException.fatal(
                    "The XA transaction " + outcome.group().xid() + " commits here, and its rows lie before the range",
                    "Start at its XA PREPARE transaction, which the transactions command shows");
        }
        commit(outcome, preparedRows, rows);
    }

    private void commit(TransactionStats transaction, ScriptSpool source, Span rows) {
        if (rows.to > rows.from) {
            EventGroup group = transaction.group();
            String comment = "-- " + group.start() + " to " + transaction.end().offset() + ", "
                    + TextFormats.instant(transaction.timeMicros()) + (group.gtid() == null ? "" : ", " + group.id());
            enclose(
                    script,
                    List.of(TextFormats.oneLine(comment), "BEGIN;"),
                    () -> source.copy(rows.from, rows.to, script::append),
                    "COMMIT;");
            transactions++;
        }
    }

    /**
     * Adds lines around some content. For a flashback they are added in reverse, since the script is printed backwards.
     */
    private void enclose(ScriptSpool spool, List<String> opening, Runnable content, String closing) {
        if (undo) {
            add(spool, closing);
            content.run();
            IntStream.range(0, opening.size()).forEach(i -> add(spool, opening.get(opening.size() - 1 - i)));
        } else {
            opening.forEach(line -> add(spool, line));
            content.run();
            add(spool, closing);
        }
    }

    private void add(ScriptSpool spool, String line) {
        add(spool, text.clear().putUtf8(line));
    }

    private void add(ScriptSpool spool, ByteWriter line) {
        ByteWriter encoded = encode(line);
        if (undo) {
            spool.appendRecord(encoded);
        } else {
            spool.append(encoded.array(), 0, encoded.size());
        }
    }

    private ByteWriter encode(ByteWriter line) {
        return (json
                        ? JsonStrings.put(record.clear().putUtf8("{\"sql\":"), line.array(), 0, line.size())
                                .put('}')
                        : line)
                .put('\n');
    }

    private static String excerpt(BinlogCursor.Statement statement) {
        return TextFormats.excerpt(statement.query().sql(), 100);
    }
}
