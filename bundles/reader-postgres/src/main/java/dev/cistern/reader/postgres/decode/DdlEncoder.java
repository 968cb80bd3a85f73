package dev.cistern.reader.postgres.decode;

import static dev.cistern.support.sql.SqlTokens.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnFills;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.postgres.schema.PostgresCatalogue;
import dev.cistern.reader.postgres.schema.ddl.DdlListener;
import dev.cistern.reader.postgres.schema.ddl.PartitionRange;
import dev.cistern.reader.postgres.schema.ddl.StructureChange;
import dev.cistern.reader.postgres.schema.ddl.TableStructure;
import dev.cistern.support.capture.TableEventWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes inferred DDL as {@code ddl} records. Their SQL describes the change, and is not the statement that the source
 * ran. It has no default values, since a column may be hidden.
 *
 * @param columnsOf gives the definition and the schema of a table that was created or altered
 */
public record DdlEncoder(
        Capture capture, Function<TableStructure, DescribedRelation.Columns> columnsOf, ChangeSink records)
        implements DdlListener {
    @Override
    public void created(TableStructure table) {
        TableSchema schema = columnsOf.apply(table).schema();
        String elements = Stream.concat(schema.columns().stream().map(DdlEncoder::declaration), keyOf(schema).stream())
                .collect(Collectors.joining(", "));
        records.accept(start(schema, "CREATE TABLE IF NOT EXISTS " + quote(table.id()) + " (" + elements + ")")
                .encoded());
    }

    @Override
    public void renamed(TableId from, TableId to) {
        boolean wasCaptured = capture.matchesFilter(from);
        if (!wasCaptured && !capture.matchesFilter(to)) {
            return;
        }
        boolean moved = !from.namespace().equals(to.namespace());
        List<String> statements = new ArrayList<>();
        if (moved) {
            statements.add("ALTER TABLE " + quote(from) + " SET SCHEMA " + quote(to.namespace()));
        }
        if (!from.table().equals(to.table())) {
            statements.add("ALTER TABLE " + quote(to.namespace()) + "." + quote(from.table()) + " RENAME TO "
                    + quote(to.table()));
        }
        RecordWriter ddl = start(nameOnly(to), String.join("; ", statements)).field(Field.RENAMED_FROM, from.table());
        if (moved) {
            ddl.field(Field.MOVED_FROM, from.namespace());
        }
        records.accept((wasCaptured ? ddl : ddl.field(Field.UNLOGGED, TableEventWriter.RENAMED_IN)).encoded());
    }

    @Override
    public void altered(TableStructure table, StructureChange change) {
        DescribedRelation.Columns columns = columnsOf.apply(table);
        TableSchema schema = columns.schema();
        List<String> statements = new ArrayList<>();
        clausesOf(schema, change).forEach(clause -> statements.add("ALTER TABLE " + quote(table.id()) + " " + clause));
        if (statements.isEmpty()) {
            change.unloggedChange().ifPresent(how -> statements.add("-- DDL " + how));
        }
        if (statements.isEmpty()) {
            return;
        }
        RecordWriter ddl = start(schema, String.join("; ", statements));
        if (!change.columns().isEmpty()) {
            ddl.field(Field.COLUMN_CHANGES, change.columns().encode());
        }
        change.unloggedChange().ifPresent(how -> ddl.field(Field.UNLOGGED, how));
        List<RemovedRange> ranges = change.removedRanges().stream()
                .flatMap(range -> encode(table, schema, range).stream())
                .filter(range -> !schema.masks(range.column()))
                .toList();
        if (!ranges.isEmpty()) {
            ddl.field(Field.REMOVED_RANGES, RemovedRange.encode(ranges));
        }
        ColumnFills.write(
                ddl, schema.columns(), (column, cells) -> writeFill(columns.described(), change, column, cells));
        records.accept(ddl.encoded());
    }

    @Override
    public void dropped(TableId table) {
        if (capture.matchesFilter(table)) {
            records.accept(start(nameOnly(table), "DROP TABLE " + quote(table))
                    .field(Field.DROPPED, 1)
                    .encoded());
        }
    }

    private TableSchema nameOnly(TableId table) {
        return capture.schemaOf(TableDefinition.nameOnly(table));
    }

    private static RecordWriter start(TableSchema schema, String sql) {
        return new RecordWriter().start(Op.DDL, schema).field(Field.SQL, sql);
    }

    private static List<String> clausesOf(TableSchema schema, StructureChange change) {
        List<String> clauses = new ArrayList<>();
        change.columns().dropped().forEach(name -> clauses.add("DROP COLUMN " + quote(name)));
        change.columns()
                .renamed()
                .forEach((from, to) -> clauses.add("RENAME COLUMN " + quote(from) + " TO " + quote(to)));
        for (Column column : schema.columns()) {
            if (change.added().containsKey(column.name())) {
                clauses.add("ADD COLUMN " + declaration(column));
            } else if (change.retyped().contains(column.name())) {
                clauses.add("ALTER COLUMN " + quote(column.name()) + " TYPE " + column.declaredType());
            }
        }
        if (change.keyChanged()) {
            clauses.add("DROP CONSTRAINT IF EXISTS " + quote(schema.table().table() + "_pkey"));
            keyOf(schema).forEach(key -> clauses.add("ADD " + key));
        }
        return clauses;
    }

    private static boolean writeFill(
            PostgresCatalogue.TableDescription table, StructureChange change, Column column, CellWriter cells) {
        TableStructure.MissingValue missing = change.added().get(column.name());
        if (missing == null || !missing.known()) {
            return false;
        }
        String text = missing.text();
        if (text == null) {
            cells.sqlNull();
        } else {
            char delimiter = table.delimiters().get(table.definition().indexOf(column.name()));
            ValueParsers.of(column, delimiter).parse(new ByteReader(text.getBytes(UTF_8)), cells);
        }
        return true;
    }

    /** Empty if the filter hides the partition key. */
    private static Optional<RemovedRange> encode(TableStructure table, TableSchema schema, PartitionRange range) {
        return table.columnName(range.columnNumber())
                .map(schema.columns().stream().map(Column::name).toList()::indexOf)
                .filter(index -> index >= 0)
                .map(index -> {
                    ByteWriter out = new ByteWriter();
                    CellWriter cells = new CellWriter(out);
                    for (Optional<String> bound : List.of(range.from(), range.to())) {
                        bound.ifPresentOrElse(
                                text -> ValueParsers.of(schema.columns().get(index), ',')
                                        .parse(new ByteReader(text.getBytes(UTF_8)), cells),
                                cells::absent);
                    }
                    return new RemovedRange(index, Row.of(out.toByteArray()));
                });
    }

    private static String declaration(Column column) {
        return quote(column.name()) + " " + column.declaredType();
    }

    /** The clause that declares the key, if there is one. */
    private static List<String> keyOf(TableSchema schema) {
        List<String> names = schema.definition().key().stream()
                .map(index -> quote(schema.columns().get(index).name()))
                .toList();
        return names.isEmpty() ? List.of() : List.of("PRIMARY KEY (" + String.join(", ", names) + ")");
    }
}
