package dev.cistern.support.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.snapshot.RowSink;
import dev.cistern.api.snapshot.TableScan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads a table in the order of its primary key. A scan position is the last key's cells. Only the server compares keys. */
record KeyRangeScan(
        JdbcTableReader reader, TableDefinition definition, List<ScannedColumn> columns, List<ScannedKey> key)
        implements TableScan {
    /** Keeps a query's parameters below every source's limit. */
    private static final int MAX_KEYS_PER_QUERY = 50;

    @Override
    public String ordering() {
        return key.stream().map(ScannedKey::expression).collect(Collectors.joining(", "));
    }

    @Override
    public Supplier<Optional<String>> barrier() {
        return reader.barrier();
    }

    @Override
    public byte[] readAfter(byte[] scanPosition, int limit, RowSink rows) {
        if (key.isEmpty()) {
            return read("", List.of(), OptionalInt.empty(), rows).orElse(scanPosition);
        }
        List<Object> parameters = new ArrayList<>();
        String where = scanPosition.length == 0 ? "" : " WHERE " + after(Row.of(scanPosition), 0, parameters);
        return read(where + " ORDER BY " + ordering(), parameters, OptionalInt.of(limit), rows)
                .orElse(scanPosition);
    }

    @Override
    public void readByKey(List<Row> keys, RowSink rows) {
        String equal = key.stream().map(column -> column.compared("=")).collect(Collectors.joining(" AND ", "(", ")"));
        for (int from = 0; from < keys.size() && !rows.isFull(); from += MAX_KEYS_PER_QUERY) {
            List<Row> some = keys.subList(from, Math.min(keys.size(), from + MAX_KEYS_PER_QUERY));
            List<Object> parameters = some.stream()
                    .flatMap(cells -> IntStream.range(0, key.size())
                            .mapToObj(i -> key.get(i).parameter().apply(cells, i)))
                    .toList();
            read(
                    " WHERE " + String.join(" OR ", Collections.nCopies(some.size(), equal)),
                    parameters,
                    OptionalInt.empty(),
                    rows);
        }
    }

    /** Not every source can compare rows with {@code >}. Each level starts with {@code >=}, at which the index's range can begin. */
    private String after(Row last, int column, List<Object> parameters) {
        ScannedKey part = key.get(column);
        Object value = part.parameter().apply(last, column);
        parameters.add(value);
        if (column == key.size() - 1) {
            return part.compared(">");
        }
        parameters.add(value);
        return part.compared(">=") + " AND (" + part.compared(">") + " OR " + after(last, column + 1, parameters) + ")";
    }

    /** Returns the key of the last row, if there was one. */
    private Optional<byte[]> read(String clauses, List<Object> parameters, OptionalInt limit, RowSink rows) {
        List<Integer> selected = IntStream.range(0, columns.size())
                .boxed()
                .sorted(Comparator.comparing(column -> columns.get(column).readsLast()))
                .toList();
        int[] placeOf =
                IntStream.range(0, columns.size()).map(selected::indexOf).toArray();
        String list = selected.stream()
                .map(column -> columns.get(column).expression())
                .collect(Collectors.joining(", "));
        ByteWriter values = new ByteWriter();
        CellWriter cells = new CellWriter(values);
        Row row = new Row();
        reader.session()
                .forEachRowUntil(
                        rows::isFull,
                        reader.query(list, definition.id(), clauses, limit),
                        result -> {
                            values.clear();
                            for (int place = 0; place < selected.size(); place++) {
                                columns.get(selected.get(place)).reader().read(result, place + 1, cells);
                            }
                            row.read(new ByteReader(values.array(), 0, values.size()), selected.size());
                            CellWriter out = rows.nextRow();
                            for (int place : placeOf) {
                                out.copy(row, place);
                            }
                        },
                        parameters.toArray());
        if (values.size() == 0) {
            return Optional.empty();
        }
        ByteWriter lastKey = new ByteWriter();
        definition.key().forEach(column -> new CellWriter(lastKey).copy(row, placeOf[column]));
        return Optional.of(lastKey.toByteArray());
    }
}
