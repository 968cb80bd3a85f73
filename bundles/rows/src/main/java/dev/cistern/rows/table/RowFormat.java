package dev.cistern.rows.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import java.util.List;
import java.util.stream.Stream;

/**
 * Encodes the rows of one table. A change of its columns rewrites no row: each row names its version, and is converted
 * when it is read. Immutable.
 *
 * <pre>
 * value = version:varint  read:varint  copies:varint  unconfirmed:varint  cell*
 * </pre>
 *
 * @param space the key space of the table's rows
 * @param upgrades the conversions from {@code oldestVersion} up to the current version
 */
public record RowFormat(int space, TableDefinition definition, int oldestVersion, List<ColumnMapping> upgrades) {
    public byte[] prefix() {
        return Keys.prefixOf(space);
    }

    public byte[] keyOf(Row row) {
        return Keys.ofRow(space, definition, row);
    }

    public StoredRow decodeRow(byte[] value) {
        ByteReader in = new ByteReader(value);
        int version = in.varInt();
        int read = in.varInt();
        long copies = in.varLong();
        long unconfirmed = in.varLong();
        Row row = new Row().read(in, Integer.MAX_VALUE);
        for (int step = version - oldestVersion; step < upgrades.size(); step++) {
            row = upgrades.get(step).apply(row);
        }
        return new StoredRow(row, read, copies, unconfirmed);
    }

    void encodeRow(StoredRow stored, ByteWriter out, CellWriter cells) {
        out.putVarLong(version())
                .putVarLong(stored.read())
                .putVarLong(stored.copies())
                .putVarLong(stored.unconfirmed());
        cells.copy(stored.row());
    }

    RowFormat with(TableDefinition sameColumns) {
        return new RowFormat(space, sameColumns, oldestVersion, upgrades);
    }

    RowFormat upgraded(TableDefinition next, ColumnMapping mapping) {
        return new RowFormat(
                space,
                next,
                oldestVersion,
                Stream.concat(upgrades.stream(), Stream.of(mapping)).toList());
    }

    /** Use it once every row has been written in the current version. */
    RowFormat withoutOldVersions() {
        return new RowFormat(space, definition, version(), List.of());
    }

    void encode(ByteWriter out) {
        out.putVarLong(space)
                .putSized(definition.encode())
                .putVarLong(oldestVersion)
                .putVarLong(upgrades.size());
        upgrades.forEach(upgrade -> upgrade.encode(out));
    }

    static RowFormat decode(ByteReader in) {
        return new RowFormat(
                in.varInt(),
                TableDefinition.decode(in.sized()),
                in.varInt(),
                Stream.generate(() -> ColumnMapping.decode(in))
                        .limit(in.varInt())
                        .toList());
    }

    private int version() {
        return oldestVersion + upgrades.size();
    }
}
