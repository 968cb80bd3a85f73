package dev.cistern.reader.db2.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table as it was at the place being read.
 *
 * @param ids its own, then those of its partitions
 * @param columns none if they are not known. They may end with some that were added later.
 * @param certain how many of them it had for certain
 */
public record Db2Table(TableId id, List<Integer> ids, List<Db2Column> columns, List<Integer> key, int certain) {
    private static final int FORMAT_VERSION = 1;

    /** With its first columns, and at least those that it had for certain. */
    public TableDefinition definition(int count) {
        int shown = Math.max(count, certain);
        return new TableDefinition(
                id,
                columns.stream().limit(shown).map(Db2Column::declared).toList(),
                key.stream().allMatch(index -> index < shown) ? key : List.of());
    }

    Db2Table named(TableId name) {
        return new Db2Table(name, ids, columns, key, certain);
    }

    Db2Table withIds(List<Integer> newIds) {
        return new Db2Table(id, newIds, columns, key, certain);
    }

    Db2Table withColumnsOf(Db2Table other, int count) {
        return new Db2Table(id, ids, other.columns, other.key, Math.min(count, other.columns.size()));
    }

    Db2Table withoutColumns() {
        return new Db2Table(id, ids, List.of(), List.of(), 0);
    }

    /** Whether the other has the same columns, and maybe more after them. */
    boolean isStartOf(Db2Table other) {
        return certain > 0
                && certain <= other.columns.size()
                && IntStream.range(0, certain).allMatch(i -> columns.get(i).isStoredLike(other.columns.get(i)));
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter()
                .put(FORMAT_VERSION)
                .putString(id.database())
                .putString(id.namespace())
                .putString(id.table())
                .putVarLong(ids.size());
        ids.forEach(out::putSignedVarLong);
        out.putVarLong(columns.size());
        columns.forEach(column -> column.writeTo(out));
        out.putVarLong(key.size());
        key.forEach(out::putVarLong);
        return out.putVarLong(certain).toByteArray();
    }

    static Db2Table decode(byte[] encoded) {
        ByteReader in = new ByteReader(encoded);
        if (in.u8() != FORMAT_VERSION) {
            throw CisternException.fatal(
                    "The store's schema history is of a later release", "Use the release of Cistern that wrote it");
        }
        return new Db2Table(
                new TableId(in.string(), in.string(), in.string()),
                Stream.generate(() -> (int) in.signedVarLong())
                        .limit(in.varInt())
                        .toList(),
                Stream.generate(() -> Db2Column.read(in)).limit(in.varInt()).toList(),
                Stream.generate(in::varInt).limit(in.varInt()).toList(),
                in.varInt());
    }
}
