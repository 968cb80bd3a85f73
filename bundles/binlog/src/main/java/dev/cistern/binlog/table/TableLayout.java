package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.text.MySqlCharset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * All that is needed to give a table's logged values their meaning.
 *
 * @param charsets for each column; binary for those that hold no text
 */
public record TableLayout(TableDefinition definition, List<MySqlCharset> charsets) {
    private static final Pattern SQL_TYPE = Pattern.compile("[ (].*", Pattern.DOTALL);

    /** The layout that a map with full metadata gives. It knows no defaults and no display widths. */
    public static TableLayout describedBy(TableMap map) {
        List<Column> columns = new ArrayList<>();
        List<MySqlCharset> charsets = new ArrayList<>();
        for (int i = 0; i < map.columns().size(); i++) {
            charsets.add(map.metadata().charsets.getOrDefault(i, MySqlCharset.BINARY));
            columns.add(LoggedColumns.describe(map, i, charsets.get(i)));
        }
        return new TableLayout(new TableDefinition(map.table(), columns, map.metadata().key), List.copyOf(charsets));
    }

    /** Why rows under a map cannot have been written with this layout; empty if nothing speaks against it. */
    public Optional<String> misfit(TableMap map) {
        List<Column> columns = definition.columns();
        if (columns.size() != map.columns().size()) {
            return Optional.of(
                    "its rows have " + map.columns().size() + " columns and its definition has " + columns.size());
        }
        return IntStream.range(0, columns.size())
                .filter(i -> !fits(map, i))
                .mapToObj(i -> "its rows do not fit the column "
                        + columns.get(i).name() + " " + columns.get(i).declaredType())
                .findFirst();
    }

    public TableLayout renamedTo(TableId table) {
        return new TableLayout(new TableDefinition(table, definition.columns(), definition.key()), charsets);
    }

    /** The stored form. */
    public byte[] encode() {
        ByteWriter out = new ByteWriter().putSized(definition.encode());
        charsets.forEach(charset -> out.putString(charset.name()));
        return out.toByteArray();
    }

    /** Reads what {@link #encode()} wrote. */
    public static TableLayout decode(byte[] encoded) {
        ByteReader in = new ByteReader(encoded);
        TableDefinition definition = TableDefinition.decode(in.sized());
        return new TableLayout(
                definition,
                definition.columns().stream()
                        .map(column -> MySqlCharset.named(in.string()))
                        .toList());
    }

    private boolean fits(TableMap map, int index) {
        Column column = definition.columns().get(index);
        WireColumn wire = map.columns().get(index);
        OptionalMetadata metadata = map.metadata();
        MySqlCharset charset = charsets.get(index);
        boolean unsigned = metadata.unsigned.getOrDefault(index, column.type() == LogicalType.UNSIGNED);
        boolean sizeFits = switch (wire.type()) {
            case CHAR, VARCHAR -> wire.size() == column.length() * charset.maxBytes() || !charset.isReadable();
            case DECIMAL -> wire.size() == column.length() && wire.scale() == column.scale();
            case BIT -> wire.size() == column.length();
            case TIME, DATETIME, TIMESTAMP -> wire.scale() == column.scale();
            default -> true;
        };
        return sizeFits
                && wire.type()
                        .sqlTypes()
                        .contains(SQL_TYPE.matcher(column.declaredType()).replaceFirst(""))
                && wire.type().logicalType(unsigned, charset) == column.type()
                && metadata.charsets.getOrDefault(index, charset) == charset
                && (!metadata.isFull()
                        || (metadata.names.get(index).equals(column.name())
                                && LoggedColumns.labels(map, index, charset).equals(column.labels())));
    }
}
