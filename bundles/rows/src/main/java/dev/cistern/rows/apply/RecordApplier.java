package dev.cistern.rows.apply;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowWriter.Reads;
import dev.cistern.rows.table.Accuracy;
import dev.cistern.rows.table.StoredRow;
import dev.cistern.rows.table.StoredTable;
import dev.cistern.rows.table.TableCatalogue;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Applies one record after another to the kept tables, both during capture and in a replay of the log. Not thread-safe. */
public final class RecordApplier {
    private final TableCatalogue catalogue;
    private final Registry registry;
    private final RecordOutput output;
    private final RowChanges changes;
    private final TableReads reads;
    private int lastSchemaId;
    private @Nullable StoredTable lastTable;

    public RecordApplier(TableCatalogue catalogue, Registry registry, RecordOutput output) {
        this.catalogue = catalogue;
        this.registry = registry;
        this.output = output;
        changes = new RowChanges(output);
        reads = new TableReads(output);
    }

    /** Call it before each transaction, because tables may have been stored or replaced since the last one. */
    public void beginTransaction() {
        lastSchemaId = 0;
    }

    /** Emits what is derived from a record. Returns false if it has also emitted a record in place of the given one. */
    public boolean apply(LogRecord record, Reads kind) {
        TableSchema schema = record.schema();
        Op op = record.op();
        if (schema != null && (op.hasBefore() || op.hasAfter())) {
            StoredTable table = tableOfRows(schema);
            if (table == null) {
                return true;
            }
            if (op == Op.READ) {
                reads.read(table, record.after(), kind);
                return true;
            }
            return op == Op.INSERT ? changes.insert(table, record) : changes.change(table, record);
        }
        lastSchemaId = 0;
        // A statement can change other tables than its own, through a trigger or a foreign key.
        if (schema == null || op == Op.STATEMENT) {
            applyToAllTables(op, kind);
            return true;
        }
        return applyToTable(record, schema, kind);
    }

    /** Returns a table, and starts to keep it if it should be kept; null if it should not. */
    public @Nullable StoredTable register(TableId id) {
        StoredTable table = catalogue.forUpdate(id);
        if (table == null && registry.keeps(id)) {
            table = catalogue.create(id);
            registry.added(id);
        }
        return table;
    }

    public void drop(TableId id) {
        catalogue.drop(id);
        registry.removed(id);
    }

    private @Nullable StoredTable tableOfRows(TableSchema schema) {
        if (schema.id() != lastSchemaId) {
            lastSchemaId = schema.id();
            lastTable = register(schema.table());
            if (lastTable != null) {
                SchemaChanges.followRows(lastTable, schema.definition());
            }
        }
        return lastTable;
    }

    private void applyToAllTables(Op op, Reads kind) {
        if (kind == Reads.LOGGED && (op == Op.GAP || op == Op.STATEMENT)) {
            catalogue
                    .all()
                    .forEach(table -> requireNonNull(catalogue.forUpdate(table.id()))
                            .completeness()
                            .degrade(Accuracy.STALE));
            registry.mayHaveMissedTables();
        }
    }

    private boolean applyToTable(LogRecord record, TableSchema schema, Reads kind) {
        Fields fields = record.fields();
        if (record.op() == Op.DDL) {
            return applyDdl(record, schema.definition());
        }
        StoredTable table =
                record.op() == Op.SNAPSHOT_END ? catalogue.forUpdate(schema.table()) : register(schema.table());
        if (table == null) {
            return true;
        }
        switch (record.op()) {
            case SNAPSHOT_BEGIN -> {
                SchemaChanges.followRows(table, schema.definition());
                reads.begin(table, kind);
            }
            case SNAPSHOT_END -> reads.end(table, fields, kind);
            case TRUNCATE -> {
                return truncate(table, record);
            }
            case GAP -> table.completeness().recordGap();
            default -> throw new IllegalArgumentException("No record of a table: " + record.op());
        }
        return true;
    }

    private boolean applyDdl(LogRecord record, TableDefinition definition) {
        Fields ddl = record.fields();
        TableId id = definition.id();
        Optional<TableId> previousName = id.beforeRename(ddl);
        boolean needsRepair = ddl.text(Field.UNLOGGED).isPresent() && registry.canRepair();
        if (needsRepair && registry.keeps(id)) {
            // Consumers know the rows by the table's old name and keys, so the deletes precede the DDL.
            Optional.ofNullable(catalogue.forUpdate(previousName.orElse(id)))
                    .filter(old -> SchemaChanges.losesKeys(old, definition, ddl))
                    .ifPresent(output::deleteBeforeSnapshot);
        }
        if (previousName.isPresent()) {
            rename(previousName.get(), id);
        }
        boolean created = ddl.number(Field.CREATED).isPresent();
        if (created || ddl.number(Field.DROPPED).isPresent()) {
            drop(id);
        }
        StoredTable table = ddl.number(Field.DROPPED).isPresent() ? null : register(id);
        if (table == null) {
            return true;
        }
        List<RemovedRange> ranges = RemovedRange.allOf(ddl);
        if (!ranges.isEmpty() && table.completeness().isExact() && removeRanges(table, definition, ranges)) {
            output.replace(record, Field.DIFFERENCES_FOLLOW);
            return false;
        }
        SchemaChanges.followDdl(table, definition, ddl);
        if (created) {
            table.completeness().recordEmpty();
        }
        if (needsRepair) {
            // Differences can be found only against the rows that consumers hold.
            boolean unread = table.completeness().accuracy() == Accuracy.UNREAD;
            output.replace(record, unread ? Field.SNAPSHOT_FOLLOWS : Field.DIFFERENCES_FOLLOW);
        }
        return !needsRepair;
    }

    /** Returns false if the table has a row of which the ranges do not tell whether it was removed. */
    private boolean removeRanges(StoredTable table, TableDefinition definition, List<RemovedRange> ranges) {
        SchemaChanges.followRows(table, definition);
        AtomicBoolean decided = new AtomicBoolean(true);
        table.forEach((key, stored) -> {
            if (!ranges.get(0).decides(definition, stored.row())) {
                decided.set(false);
            } else if (ranges.stream().anyMatch(range -> range.contains(definition, stored.row()))) {
                LongStream.range(0, stored.total())
                        .forEach(copy -> output.derive(table, stored.row(), null, Fields.NONE));
                table.put(key, stored, new StoredRow(stored.row(), stored.read(), 0, 0));
            }
        });
        return decided.get();
    }

    private void rename(TableId from, TableId to) {
        StoredTable table = catalogue.find(from);
        if (table == null || !(registry.keeps(to) || table.status().state() == KeptTable.State.REPAIRING)) {
            drop(from);
            drop(to);
        } else {
            catalogue.rename(table, to);
            table.completeness().abandonRead();
            registry.renamed(from, to);
        }
    }

    /** The deletes stand for the whole truncation only if the kept rows are all that consumers can hold. */
    private boolean truncate(StoredTable table, LogRecord record) {
        if (record.fields().number(Field.EXPANDED).isEmpty()) {
            output.deleteAll(table, record.fields().with(Field.EXPANDED, 1));
        }
        boolean expanded = table.completeness().accuracy() != Accuracy.UNREAD;
        table.clear();
        table.completeness().recordEmpty();
        if (expanded) {
            output.replace(record, Field.EXPANDED);
        }
        return !expanded;
    }
}
