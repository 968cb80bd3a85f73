package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.MariaDbType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Everything that is needed to decode a table's row events and to apply DDL to the table.
 *
 * @param charsets the character set of each column; BINARY for a column that holds no text
 * @param generated the indexes of the columns that are known to be generated, which a table map does not reveal
 * @param defaultCharset the character set of a new column that declares none
 * @param hasUniqueKey whether the table may have a secondary unique key, for which MariaDB may log a hidden column
 */
public record TableLayout(
        TableDefinition definition,
        List<MySqlCharset> charsets,
        Set<Integer> generated,
        MySqlCharset defaultCharset,
        boolean hasUniqueKey) {
    /** Returns a layout without columns, to which the edits of a CREATE TABLE are applied. */
    public static TableLayout empty(TableId table, MySqlCharset defaultCharset) {
        return new TableLayout(TableDefinition.nameOnly(table), List.of(), Set.of(), defaultCharset, false);
    }

    /** Builds a layout from a map with full metadata, which has no default values and no display widths. */
    public static TableLayout fromFullMetadata(TableMap map) {
        int count = map.columns().size() - map.hashColumnCount();
        List<MySqlCharset> charsets = IntStream.range(0, count)
                .mapToObj(i -> map.metadata().charsets.getOrDefault(i, MySqlCharset.BINARY))
                .toList();
        List<Column> columns = IntStream.range(0, count)
                .mapToObj(i -> LoggedColumns.describe(map, i, charsets.get(i)))
                .toList();
        // If the table has no primary key, the server logs a unique key, which may be on a hidden hash column.
        List<Integer> key =
                map.metadata().key.stream().allMatch(index -> index < count) ? map.metadata().key : List.of();
        TableDefinition definition = new TableDefinition(map.table(), columns, key);
        return new TableLayout(definition, charsets, Set.of(), MySqlCharset.UNKNOWN, map.hashColumnCount() > 0);
    }

    /**
     * Returns this layout with the details for which the map is authoritative: the spelling of the table's name,
     * nullability, and any character sets that were unknown.
     */
    public TableLayout completedBy(TableMap map) {
        if (map.columns().size() < charsets.size()) {
            return this;
        }
        List<Column> columns = new ArrayList<>();
        List<MySqlCharset> completedCharsets = new ArrayList<>();
        for (int i = 0; i < charsets.size(); i++) {
            columns.add(ColumnTypes.withNullable(
                    definition.columns().get(i), map.columns().get(i).nullable()));
            MySqlCharset known = charsets.get(i);
            completedCharsets.add(
                    known.isKnown() ? known : map.metadata().charsets.getOrDefault(i, known));
        }
        TableDefinition completed = new TableDefinition(map.table(), columns, definition.key());
        return new TableLayout(completed, completedCharsets, generated, defaultCharset, hasUniqueKey);
    }

    /**
     * Whether the character set of every text column is known. ENUM and SET values are logged as numbers and need none.
     */
    public boolean hasKnownCharsets() {
        return IntStream.range(0, charsets.size())
                .allMatch(i -> charsets.get(i).isKnown()
                        || !definition.columns().get(i).labels().isEmpty());
    }

    /**
     * Returns the reason why the map's rows cannot have been written with this layout, or empty if the two are
     * consistent.
     */
    public Optional<String> findMismatch(TableMap map) {
        List<Column> columns = definition.columns();
        int extra = map.columns().size() - columns.size();
        if (map.hasFullMetadata()
                ? extra != map.hashColumnCount()
                : extra != 0 && !(hasUniqueKey && map.mayEndInHashes(extra))) {
            return Optional.of(
                    "its rows have " + map.columns().size() + " columns and its definition has " + columns.size());
        }
        List<Integer> key = definition.key();
        if (map.hasFullMetadata() && !key.isEmpty() && !key.equals(map.metadata().key)) {
            return Optional.of("its rows have a different primary key");
        }
        return IntStream.range(0, columns.size())
                .filter(i -> !columnMatches(map, i))
                .mapToObj(columns::get)
                .map(column -> "its rows do not match the column " + column.name() + " "
                        + ColumnTypes.typeName(column.declaredType()))
                .findFirst();
    }

    public TableLayout renamedTo(TableId table) {
        return with(new TableDefinition(table, definition.columns(), definition.key()));
    }

    public TableLayout withColumns(BiFunction<Column, MySqlCharset, Column> change) {
        List<Column> columns = IntStream.range(0, charsets.size())
                .mapToObj(i -> change.apply(definition.columns().get(i), charsets.get(i)))
                .toList();
        return with(new TableDefinition(definition.id(), columns, definition.key()));
    }

    /** Encodes the layout for the schema history. The format is stored, so it must stay compatible. */
    public byte[] encode() {
        ByteWriter out = new ByteWriter().putSized(definition.encode());
        charsets.forEach(charset -> out.putString(charset.name()));
        BitSet generatedBits = new BitSet();
        generated.forEach(generatedBits::set);
        return out.putSized(generatedBits.toByteArray())
                .putString(defaultCharset.name())
                .put(hasUniqueKey ? 1 : 0)
                .toByteArray();
    }

    /** Reads what {@link #encode()} wrote. */
    public static TableLayout decode(byte[] encoded) {
        ByteReader in = new ByteReader(encoded);
        TableDefinition definition = TableDefinition.decode(in.sized());
        return new TableLayout(
                definition,
                definition.columns().stream()
                        .map(column -> MySqlCharset.named(in.string()))
                        .toList(),
                BitSet.valueOf(in.sized()).stream().boxed().collect(Collectors.toSet()),
                MySqlCharset.named(in.string()),
                in.u8() != 0);
    }

    private TableLayout with(TableDefinition other) {
        return new TableLayout(other, charsets, generated, defaultCharset, hasUniqueKey);
    }

    private boolean columnMatches(TableMap map, int index) {
        Column column = definition.columns().get(index);
        WireColumn wire = map.columns().get(index);
        OptionalMetadata metadata = map.metadata();
        MySqlCharset charset = charsets.get(index);
        boolean unsigned = metadata.unsigned.getOrDefault(index, column.type() == LogicalType.UNSIGNED);
        String type = ColumnTypes.typeName(column.declaredType());
        return wire.type().sqlTypes().contains(type)
                && sizeMatches(wire, column, charset)
                && (map.format().mariaDb() || !wire.type().isOldTemporal() || column.scale() <= 0)
                && wire.type().logicalType(unsigned, charset, type) == column.type()
                && metadata.charsets.getOrDefault(index, charset) == charset
                && (!metadata.isFull()
                        || (metadata.names.get(index).equals(column.name())
                                && LoggedColumns.labels(map, index, charset).equals(column.labels())));
    }

    private static boolean sizeMatches(WireColumn wire, Column column, MySqlCharset charset) {
        long bytes = MariaDbType.named(column.declaredType())
                .map(type -> (long) type.bytes())
                .orElse(column.length() * charset.maxBytes());
        return switch (wire.type()) {
            case CHAR, VARCHAR -> wire.size() == bytes + (wire.compressed() ? 1 : 0) || !charset.isKnown();
            case DECIMAL -> wire.size() == column.length() && wire.scale() == column.scale();
            case BIT -> wire.size() == column.length();
            case TIME, DATETIME, TIMESTAMP -> wire.scale() == column.scale();

            default -> true;
        };
    }
}
