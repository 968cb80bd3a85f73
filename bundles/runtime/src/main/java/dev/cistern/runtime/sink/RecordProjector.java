package dev.cistern.runtime.sink;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ColumnFills;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Removes a sink's {@link ExcludedColumns} from records. Only the sink's thread uses it. */
final class RecordProjector {
    private static final int MAX_CACHED_SCHEMAS = 10_000;

    /** @param columns for each column of the projected schema, its index in the log's */
    private record Projection(TableSchema schema, List<Integer> columns) {}

    private final ExcludedColumns excluded;
    private final Map<Integer, Projection> projections = new HashMap<>();
    private final RecordWriter writer = new RecordWriter();
    private final LogRecord view = new LogRecord();

    /** Writers cache by schema id, so the projected schemas take theirs from the other end of the range than the log's. */
    private int nextSchemaId = Integer.MAX_VALUE;

    RecordProjector(ExcludedColumns excluded) {
        this.excluded = excluded;
    }

    /** Takes note of any record of the log, before it is filtered or projected. */
    void observe(LogRecord record) {
        TableSchema schema = record.schema();
        if (record.op() == Op.DDL && schema != null) {
            excluded.follow(schema.definition(), record.fields());
            projections.values().removeIf(known -> known.schema.table().equals(schema.table()));
        }
    }

    TableSchema project(TableSchema schema) {
        return projectionOf(schema).schema;
    }

    /** The result is valid until the next call. */
    LogRecord project(LogRecord record) {
        TableSchema schema = record.schema();
        if (schema == null) {
            return record;
        }
        Projection projection = projectionOf(schema);
        if (projection.schema.id() == schema.id()) {
            return record;
        }
        writer.start(record.op(), projection.schema);
        if (record.op() == Op.DDL) {
            overrideColumnFields(record.fields(), schema, projection.columns);
        }
        CellWriter cells = writer.fields(record.fields()).images();
        copy(record.before(), projection.columns, cells);
        copy(record.after(), projection.columns, cells);
        return view.wrapInPlaceOf(record, writer.encoded(), projection.schema);
    }

    private Projection projectionOf(TableSchema schema) {
        if (projections.size() >= MAX_CACHED_SCHEMAS) {
            projections.clear();
        }
        return projections.computeIfAbsent(schema.id(), id -> {
            TableDefinition table = schema.definition();
            TableDefinition visible = excluded.project(table);
            return new Projection(
                    visible.equals(table) ? schema : new TableSchema(nextSchemaId--, visible),
                    visible.columns().stream()
                            .map(column -> table.indexOf(column.name()))
                            .toList());
        });
    }

    /** These fields refer to columns by position. A lookup finds a field's first value, so writing them first replaces them. */
    private void overrideColumnFields(Fields ddl, TableSchema schema, List<Integer> columns) {
        ByteWriter fills = new ByteWriter();
        copy(Row.of(ColumnFills.of(ddl, schema.columns().size())), columns, new CellWriter(fills));
        writer.field(Field.FILLS, Base64.getEncoder().encodeToString(fills.toByteArray()));
        writer.field(
                Field.REMOVED_RANGES,
                RemovedRange.encode(RemovedRange.allOf(ddl).stream()
                        .filter(range -> columns.contains(range.column()))
                        .map(range -> new RemovedRange(columns.indexOf(range.column()), range.bounds()))
                        .toList()));
    }

    private static void copy(Row image, List<Integer> columns, CellWriter cells) {
        for (int i = 0; image.size() > 0 && i < columns.size(); i++) {
            cells.copy(image, columns.get(i));
            if (image.isFetched(columns.get(i))) {
                cells.fetched();
            }
        }
    }
}
