package dev.cistern.sink.jdbc.compare;

import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.sink.Differences;
import dev.cistern.api.sink.Differences.Difference;
import dev.cistern.api.sink.Differences.Kind;
import dev.cistern.api.sink.SourceChunk;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.rows.KeyCondition;
import dev.cistern.sink.jdbc.rows.RowChange;
import dev.cistern.sink.jdbc.rows.TableBinding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares one chunk of a table that has a key. */
final class KeyedComparison {
    private static final int KEYS_PER_QUERY = 256;
    private static final int MAX_KEY_CHARS = 200;

    private final Dialect dialect;
    private final TableBinding binding;
    private final TableDefinition definition;
    private final CanonicalRows target;
    private final SourceChunk chunk;
    private final List<RowChange> rows = new ArrayList<>();
    private final List<List<Object>> expected;
    private final Map<List<Object>, Integer> indexesByKey = new HashMap<>();
    private final BitSet found = new BitSet();
    private final Map<Integer, List<String>> differingColumns = new HashMap<>();

    KeyedComparison(Dialect dialect, TableBinding binding, CanonicalRows target, SourceChunk chunk)
            throws SQLException {
        this.dialect = dialect;
        this.binding = binding;
        this.target = target;
        this.chunk = chunk;
        definition = chunk.schema().definition();
        chunk.forEachRow(record -> rows.add(binding.decode(record)));
        expected = target.expected(rows);
        for (int i = 0; i < rows.size(); i++) {
            indexesByKey.put(keyOf(expected.get(i)), i);
        }
    }

    List<RowChange> rows() {
        return rows;
    }

    /**
     * Reads the chunk's range of keys, and passes on the extra rows in it. Returns false if the target may order the keys
     * differently, which shows as a row in the range that the chunk lacks, or as one of its rows outside the range.
     *
     * <p>The ranges of all chunks cover every key in any order. So if all of them match, the copy has no other rows.
     */
    boolean compareRange(KeyRange range, Differences differences, Consumer<Difference> extras) throws SQLException {
        Set<List<Object>> omitted = Set.copyOf(target.expectedKeys(range.omittedKeys()));
        AtomicBoolean sameOrder = new AtomicBoolean(true);
        Consumer<List<Object>> unexpected =
                range.isOrderCertain() ? row -> extras.accept(extra(row)) : row -> sameOrder.set(false);
        // A range in another order may hold most of the table.
        target.read(range.isOrderCertain() ? range.allRows() : range.firstRows(), range.parameters(), row -> {
            if (!match(row) && !omitted.contains(keyOf(row))) {
                unexpected.accept(row);
            }
        });
        int foundInRange = found.cardinality();
        if (!range.isOrderCertain() && sameOrder.get()) {
            lookUpRemainingRows();
        }
        report(differences);
        return sameOrder.get() && found.cardinality() == foundInRange;
    }

    /** Reports the missing and different rows, but cannot find extra ones. */
    void compareByKey(Differences differences) throws SQLException {
        lookUpRemainingRows();
        report(differences);
    }

    private void lookUpRemainingRows() throws SQLException {
        List<RowChange> sought = IntStream.range(0, rows.size())
                .filter(index -> !found.get(index))
                .mapToObj(rows::get)
                .toList();
        KeyCondition condition = KeyCondition.of(dialect, binding);
        for (int from = 0; from < sought.size(); from += KEYS_PER_QUERY) {
            List<RowChange> part = sought.subList(from, Math.min(sought.size(), from + KEYS_PER_QUERY));
            target.read(
                    condition.forKeys(part.size()),
                    part.stream().flatMap(row -> keyOf(row.after()).stream()).toList(),
                    this::match);
        }
    }

    /** Reports the chunk's rows that were missing or different. */
    private void report(Differences differences) {
        if (found.cardinality() == rows.size() && differingColumns.isEmpty()) {
            return;
        }
        List<@Nullable Row> sourceKeys = new ArrayList<>();
        chunk.forEachRow(record ->
                sourceKeys.add(isFlagged(sourceKeys.size()) ? KeyCells.ofSourceRow(definition, record.after()) : null));
        IntStream.range(0, rows.size())
                .filter(this::isFlagged)
                .forEach(i -> differences.add(new Difference(
                        found.get(i) ? Kind.DIFFERENT : Kind.MISSING,
                        describeKey(expected.get(i)),
                        differingColumns.getOrDefault(i, List.of()),
                        sourceKeys.get(i))));
    }

    /** Describes a row that only the target has. One that repeats a key cannot be deleted by that key. */
    Difference extra(List<Object> row) {
        Row sourceKey = indexesByKey.containsKey(keyOf(row)) ? null : KeyCells.ofTargetKey(definition, keyOf(row));
        return new Difference(Kind.EXTRA, describeKey(row), List.of(), sourceKey);
    }

    private boolean isFlagged(int index) {
        return !found.get(index) || differingColumns.containsKey(index);
    }

    /** Compares a row of the target with the chunk's row of the same key. Returns false if there is none. */
    private boolean match(List<Object> row) {
        Integer index = indexesByKey.get(keyOf(row));
        if (index == null || found.get(index)) {
            return false;
        }
        found.set(index);
        List<Object> wanted = expected.get(index);
        if (!wanted.equals(row)) {
            differingColumns.put(
                    index,
                    IntStream.range(0, row.size())
                            .filter(column -> !wanted.get(column).equals(row.get(column)))
                            .mapToObj(column -> binding.columns().get(column).name())
                            .toList());
        }
        return true;
    }

    private List<Object> keyOf(List<Object> row) {
        return binding.keyOf(row);
    }

    private Map<String, String> describeKey(List<Object> row) {
        Map<String, String> key = new LinkedHashMap<>();
        for (int column : binding.key()) {
            String text = row.get(column).toString();
            key.put(
                    binding.columns().get(column).name(),
                    text.length() > MAX_KEY_CHARS ? text.substring(0, MAX_KEY_CHARS) + "…" : text);
        }
        return key;
    }
}
