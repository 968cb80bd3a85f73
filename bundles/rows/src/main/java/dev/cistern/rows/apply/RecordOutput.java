package dev.cistern.rows.apply;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.rows.table.StoredTable;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes the records that the kept rows add to a transaction, or put in place of one of its records. Not thread-safe. */
public final class RecordOutput {
    private final RecordWriter writer = new RecordWriter();
    private final Function<TableDefinition, TableSchema> schemas;
    private ChangeSink log = (data, offset, length) -> {};
    private @Nullable TableSchema lastSchema;

    /** Records are discarded until {@link #sendTo} is called. */
    public RecordOutput(Function<TableDefinition, TableSchema> schemas) {
        this.schemas = schemas;
    }

    public void sendTo(ChangeSink sink) {
        log = sink;
    }

    /** Emits a derived change. An insert has no before image, and a delete has no after image. */
    void derive(StoredTable table, @Nullable Row before, @Nullable Row after, Fields fields) {
        Op op = before == null ? Op.INSERT : after == null ? Op.DELETE : Op.UPDATE;
        CellWriter cells = writer.start(op, schemaOf(table))
                .field(Field.DERIVED, 1)
                .fields(fields)
                .images();
        Stream.of(before, after).filter(Objects::nonNull).forEach(cells::copy);
        emit();
    }

    /** Emits a derived delete for each of a table's rows, and leaves the table as it is. */
    void deleteAll(StoredTable table, Fields fields) {
        table.forEach((key, stored) ->
                LongStream.range(0, stored.total()).forEach(copy -> derive(table, stored.row(), null, fields)));
    }

    /** Emits the {@linkplain LogRecord#isDeleteBeforeSnapshot deletes before a snapshot}. */
    void deleteBeforeSnapshot(StoredTable table) {
        deleteAll(table, Fields.NONE.with(Field.SNAPSHOT_FOLLOWS, 1));
    }

    /** Emits a change with other images. A value that the reader queried from the source stays marked as such. */
    void replace(LogRecord change, Row before, Row after) {
        CellWriter cells = writer.start(change.op(), requireNonNull(change.schema()))
                .fields(change.fields())
                .images();
        cells.copy(before);
        for (int column = 0; column < after.size(); column++) {
            cells.copy(after, column);
            if (change.after().isFetched(column)) {
                cells.fetched();
            }
        }
        emit();
    }

    /** Emits a record without images, with one more field. */
    void replace(LogRecord record, Field flag) {
        writer.start(record.op(), requireNonNull(record.schema()))
                .fields(record.fields())
                .field(flag, 1);
        emit();
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the columns for every row would be slow.
    private TableSchema schemaOf(StoredTable table) {
        if (lastSchema == null || lastSchema.definition() != table.definition()) {
            lastSchema = schemas.apply(table.definition());
            table.describeAs(lastSchema.definition());
        }
        return lastSchema;
    }

    private void emit() {
        log.accept(writer.encoded());
        writer.release();
    }
}
