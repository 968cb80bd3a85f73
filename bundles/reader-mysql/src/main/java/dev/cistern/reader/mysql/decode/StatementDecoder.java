package dev.cistern.reader.mysql.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ColumnFills;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ColumnLineage;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.schema.RowEffects;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.schema.TableState;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.TableChange;
import dev.cistern.reader.mysql.cascade.CascadeTracker;
import dev.cistern.reader.mysql.partition.PartitionHistory;
import dev.cistern.reader.mysql.partition.RangePartitions;
import dev.cistern.support.capture.TableEventWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns the statements that the binlog holds as SQL text into records, and applies their DDL to the schema history and
 * the column lineage. Only the capture thread uses an instance.
 */
public final class StatementDecoder {
    private final Capture capture;
    private final SchemaHistory history;
    private final StatementPolicy policy;
    private final RecordWriter writer = new RecordWriter();
    private final CascadeTracker cascades;
    private final PartitionHistory partitions;

    public StatementDecoder(
            Capture capture,
            SchemaHistory history,
            StatementPolicy policy,
            CascadeTracker cascades,
            PartitionHistory partitions) {
        this.partitions = partitions;
        this.cascades = cascades;
        this.capture = capture;
        this.history = history;
        this.policy = policy;
    }

    /**
     * Adds a statement's records to a transaction, and returns whether a row change was stored as SQL.
     *
     * @param inTransaction whether the statement follows a BEGIN. DDL in that position is the CREATE TABLE that the
     *     server generates for a CREATE TABLE ... SELECT.
     */
    boolean apply(BinlogCursor.Statement statement, boolean inTransaction, Transaction transaction) {
        LoggedStatement query = statement.query();
        boolean stored = policy != StatementPolicy.IGNORE
                && statement.effect() instanceof StatementEffect.Dml dml
                && addDml(query, dml, transaction);
        Map<TableId, TableState> before = new HashMap<>();
        for (SchemaChange change : statement.effect().changes()) {
            if (change instanceof SchemaChange.AlterTable alter) {
                before.put(history.canonical(alter.newName()), history.stateOf(alter.table()));
            }
        }
        List<TableChange> changes = history.apply(query, statement.effect(), inTransaction);
        for (SchemaChange change : statement.effect().changes()) {
            if (change instanceof SchemaChange.CreateTableLike copy) {
                capture.lineage().tableDerived(history.canonical(copy.original()), history.canonical(copy.table()));
            }
        }
        cascades.apply(query, changes, change -> createsEmptyTable(statement.effect(), change));
        for (TableChange change : changes) {
            reportLineage(change);
            Optional<RangePartitions.Removal> removal = partitions.apply(query, change);
            TableId previousName = change.previousName();
            if (captures(change.table()) || (previousName != null && captures(previousName))) {
                RecordWriter record = encode(change, before.get(change.table()), query.sql(), changes.size() == 1);
                if (createsEmptyTable(statement.effect(), change)) {
                    record.field(Field.CREATED, 1);
                }
                removal.map(removed ->
                                removed.rangesIn(definedSchemaOf(change.table()).columns()))
                        .filter(ranges -> !ranges.isEmpty()
                                && !definedSchemaOf(change.table())
                                        .masks(ranges.get(0).column()))
                        .ifPresent(ranges -> record.field(Field.REMOVED_RANGES, RemovedRange.encode(ranges)));
                transaction.add(record.encoded());
            }
        }
        return stored;
    }

    /** A CREATE TABLE IF NOT EXISTS that may have found its table leaves the table's columns unknown. */
    private boolean createsEmptyTable(StatementEffect effect, TableChange change) {
        return change.kind() == TableChange.Kind.REDEFINED
                && effect instanceof StatementEffect.Ddl
                && effect.changes().stream().noneMatch(SchemaChange.AlterTable.class::isInstance)
                && history.stateOf(change.table()) instanceof TableState.Known;
    }

    private void reportLineage(TableChange change) {
        ColumnLineage lineage = capture.lineage();
        TableId previousName = change.previousName();
        if (previousName != null) {
            lineage.tableDerived(previousName, change.table());
            lineage.tableDropped(previousName);
        }
        lineage.columnsAltered(change.table(), change.columnChanges());
        if (change.kind() == TableChange.Kind.DROPPED) {
            lineage.tableDropped(change.table());
        }
    }

    private boolean addDml(LoggedStatement query, StatementEffect.Dml dml, Transaction transaction) {
        List<TableId> tables = dml.tables().stream()
                .filter(table -> !history.isTemporary(query, table))
                .map(history::canonical)
                .distinct()
                .toList();
        boolean tablesUnknown = dml.tables().isEmpty()
                || tables.stream().anyMatch(table -> history.stateOf(table) == TableState.NoTable.VIEW_OR_SEQUENCE);
        List<TableId> captured = tables.stream().filter(this::captures).toList();
        if (!tablesUnknown && captured.isEmpty()) {
            return false;
        }
        if (policy == StatementPolicy.FAIL) {
            throw CisternException.fatal(
                    "A change to " + (tablesUnknown ? "tables that cannot be identified" : captured.get(0))
                            + " was logged as a statement, so its rows are not in the binlog",
                    "Keep binlog_format=ROW in every connection; then set statements=record or exclude the table. "
                            + EventDecoder.SKIP_REMEDY);
        }
        // A record without a table passes every consumer's filter.
        RecordWriter record = tablesUnknown || captured.size() > 1
                ? writer.start(Op.STATEMENT)
                : writer.start(Op.STATEMENT, schemaOf(captured.get(0)));
        transaction.add(record.field(Field.SQL, query.sql()).encoded());
        return true;
    }

    /**
     * Encodes the record for one table's change. The history knows a table's definition only after the whole statement,
     * so the record carries the definition only if the statement makes no other change.
     *
     * @param before the table's state before the statement; null unless the statement alters or renames the table
     */
    private RecordWriter encode(TableChange change, @Nullable TableState before, String sql, boolean onlyChange) {
        if (change.kind() == TableChange.Kind.TRUNCATED) {
            return writer.start(Op.TRUNCATE, schemaOf(change.table()));
        }
        TableSchema schema = onlyChange ? definedSchemaOf(change.table()) : schemaOf(change.table());
        writer.start(Op.DDL, schema).field(Field.SQL, sql);
        TableId previousName = change.previousName();
        if (previousName != null) {
            writer.field(Field.RENAMED_FROM, previousName.table());
            if (!previousName.database().equals(change.table().database())) {
                writer.field(Field.MOVED_FROM, previousName.database());
            }
        }
        if (change.kind() == TableChange.Kind.DROPPED) {
            writer.field(Field.DROPPED, 1);
        }
        if (!change.columnChanges().isEmpty()) {
            writer.field(Field.COLUMN_CHANGES, change.columnChanges().encode());
        }
        if (before != null) {
            RowEffects effects = new RowEffects(change, before, onlyChange ? history.stateOf(change.table()) : before);
            ColumnFills.write(writer, schema.columns(), effects::writeFill);
            boolean renamedIn = previousName != null && !captures(previousName);
            (renamedIn ? Optional.of(TableEventWriter.RENAMED_IN) : effects.unloggedChange())
                    .ifPresent(how -> writer.field(Field.UNLOGGED, how));
        }
        return writer;
    }

    private TableSchema definedSchemaOf(TableId table) {
        if (captures(table)
                && history.stateOf(table) instanceof TableState.Known known
                && known.layout().hasKnownCharsets()) {
            TableDefinition definition = known.layout().definition();
            return capture.schemaOf(new TableDefinition(table, definition.columns(), definition.key()));
        }
        return schemaOf(table);
    }

    private TableSchema schemaOf(TableId table) {
        return capture.schemaOf(TableDefinition.nameOnly(table));
    }

    private boolean captures(TableId table) {
        return EventDecoder.captures(capture, table);
    }
}
