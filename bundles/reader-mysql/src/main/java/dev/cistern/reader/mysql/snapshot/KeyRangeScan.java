package dev.cistern.reader.mysql.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.snapshot.RowSink;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.binlog.connection.TextRow;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads a table in chunks, in primary key order. Only the snapshot thread uses an instance.
 *
 * <p>The scan's position is the key of the last row read: for each key column, a length and the bytes that the server
 * sent. Positions are stored, so this format must not change.
 */
final class KeyRangeScan implements TableScan {
    private final MySqlTableReader tableReader;
    private final TableDefinition definition;
    private final List<KeyColumn> key;
    private final TextRowDecoder.Parser[] parsers;
    private final String select;

    /** For each key column, its index in a result row. */
    private final int[] keyResultIndexes;

    private final ByteWriter lastKey = new ByteWriter();

    KeyRangeScan(MySqlTableReader tableReader, TableLayout layout, TableDefinition definition, List<KeyColumn> key) {
        this.tableReader = tableReader;
        this.definition = definition;
        this.key = key;
        List<Column> all = layout.definition().columns();
        TextRowDecoder values = new TextRowDecoder();
        parsers = new TextRowDecoder.Parser[definition.columns().size()];
        for (int i = 0; i < parsers.length; i++) {
            Column column = definition.columns().get(i);
            MySqlCharset charset = layout.charsets().get(all.indexOf(column));
            parsers[i] = values.parser(column, charset, definition.key().contains(i));
        }
        Function<Column, String> expression =
                tableReader.isMariaDb() ? TextRowDecoder::mariaDbSelectExpression : TextRowDecoder::selectExpression;
        Stream<String> columns = definition.columns().stream().map(expression);
        List<String> keyExpressions =
                key.stream().map(KeyColumn::selectExpression).toList();
        List<String> selected =
                Stream.concat(columns, keyExpressions.stream()).distinct().toList();
        keyResultIndexes = keyExpressions.stream().mapToInt(selected::indexOf).toArray();
        select = "SELECT " + (selected.isEmpty() ? "1" : String.join(", ", selected)) + " FROM "
                + Identifiers.quote(definition.id()) + (key.isEmpty() ? "" : " FORCE INDEX (PRIMARY)");
    }

    @Override
    public TableDefinition definition() {
        return definition;
    }

    @Override
    public String ordering() {
        return key.stream()
                .map(keyColumn -> keyColumn.orderByTerm() + " " + keyColumn.collation())
                .collect(Collectors.joining(", "));
    }

    @Override
    public Supplier<Optional<String>> barrier() {
        return tableReader.barrier();
    }

    @Override
    public byte[] readAfter(byte[] lastKeyRead, int limit, RowSink rows) {
        lastKey.clear().put(lastKeyRead);
        String order = key.stream().map(KeyColumn::orderByTerm).collect(Collectors.joining(", "));
        String where = lastKeyRead.length == 0 ? "" : " WHERE " + afterKeyCondition(lastKeyRead);
        read(key.isEmpty() ? select : select + where + " ORDER BY " + order + " LIMIT " + limit, rows);
        return lastKey.toByteArray();
    }

    @Override
    public void readByKey(List<Row> keys, RowSink rows) {
        read(select + " WHERE " + keys.stream().map(this::equalTo).collect(Collectors.joining(" OR ")), rows);
    }

    /** Builds {@code a > x OR a = x AND b > y}, because the server uses no index for {@code (a, b) > (x, y)}. */
    private String afterKeyCondition(byte[] lastKeyRead) {
        ByteReader in = new ByteReader(lastKeyRead);
        List<String> alternatives = new ArrayList<>();
        StringBuilder equal = new StringBuilder();
        for (KeyColumn keyColumn : key) {
            byte[] value = in.sized();
            alternatives.add(equal + keyColumn.comesAfter(value));
            equal.append(keyColumn.equalTo(value)).append(" AND ");
        }
        return String.join(" OR ", alternatives);
    }

    private String equalTo(Row values) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i).equalTo(values, i))
                .collect(Collectors.joining(" AND "));
    }

    private void read(String sql, RowSink rows) {
        tableReader.connection().query(sql, row -> {
            write(row, rows.nextRow());
            rows.endRow(lastKey::toByteArray);
            return !rows.isFull();
        });
    }

    private void write(TextRow row, CellWriter cells) {
        for (int i = 0; i < parsers.length; i++) {
            if (row.isNull(i)) {
                cells.sqlNull();
            } else {
                parsers[i].parse(row.value(i), cells);
            }
        }
        lastKey.clear();
        for (int column : keyResultIndexes) {
            ByteReader value = row.value(column);
            lastKey.putSized(value.array(), value.position(), value.remaining());
        }
    }
}
