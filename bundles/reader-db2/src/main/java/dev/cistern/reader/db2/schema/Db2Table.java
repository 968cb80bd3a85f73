package dev.cistern.reader.db2.schema;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.support.capture.SchemaHistoryFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's definition at the log position that is being read.
 *
 * @param ids the table's own packed ids, then those of its partitions
 * @param columns empty if they are unknown; the list may end with columns that were added after this position
 * @param key the indexes of the primary key's columns
 * @param confirmedColumns the number of leading columns that certainly existed at this position
 */
public record Db2Table(
        TableId id, List<Integer> ids, List<Db2Column> columns, List<Integer> key, int confirmedColumns) {
    private static final SchemaHistoryFormat FORMAT = new SchemaHistoryFormat(1);

    /** The definition with the first {@code count} columns, but at least with the confirmed ones. */
    public TableDefinition definition(int count) {
        int columnCount = Math.max(count, confirmedColumns);
        return new TableDefinition(
                id,
                columns.stream().limit(columnCount).map(Db2Column::toColumn).toList(),
                key.stream().allMatch(index -> index < columnCount) ? key : List.of());
    }

    public List<String> columnNames() {
        return columns.stream().map(Db2Column::name).toList();
    }

    Db2Table withName(TableId name) {
        return new Db2Table(name, ids, columns, key, confirmedColumns);
    }

    Db2Table withIds(List<Integer> newIds) {
        return new Db2Table(id, newIds, columns, key, confirmedColumns);
    }

    Db2Table withColumnsOf(Db2Table other, int count) {
        return new Db2Table(id, ids, other.columns, other.key, Math.min(count, other.columns.size()));
    }

    Db2Table withoutColumns() {
        return new Db2Table(id, ids, List.of(), List.of(), 0);
    }

    /** Whether the other table's columns begin with this table's confirmed columns. */
    boolean isPrefixOf(Db2Table other) {
        return confirmedColumns > 0
                && confirmedColumns <= other.columns.size()
                && IntStream.range(0, confirmedColumns)
                        .allMatch(i -> columns.get(i).hasSameLayout(other.columns.get(i)));
    }

    byte[] encode() {
        ByteWriter out = FORMAT.writer(id).putVarLong(ids.size());
        ids.forEach(out::putSignedVarLong);
        out.putVarLong(columns.size());
        columns.forEach(column -> column.writeTo(out));
        out.putVarLong(key.size());
        key.forEach(out::putVarLong);
        return out.putVarLong(confirmedColumns).toByteArray();
    }

    static Db2Table decode(byte[] encoded) {
        ByteReader in = new ByteReader(encoded);
        return new Db2Table(
                FORMAT.readHeader(in),
                Stream.generate(() -> (int) in.signedVarLong())
                        .limit(in.varInt())
                        .toList(),
                Stream.generate(() -> Db2Column.read(in)).limit(in.varInt()).toList(),
                Stream.generate(in::varInt).limit(in.varInt()).toList(),
                in.varInt());
    }
}
