package dev.cistern.sink.jdbc.compare;

import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.sink.SourceChunk;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.rows.TableBinding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** A chunk's range of keys, as an SQL condition on the target's table. */
final class KeyRange {
    private static final Pattern INTEGER =
            Pattern.compile("((tiny|small|medium|big)?int(eger)?|numeric\\(20,0\\))(\\(\\d+\\))?( unsigned)?");

    /** MySQL cannot use an index to compare these types with a text. */
    private static final Pattern LABELS = Pattern.compile("(?s)(enum|set)\\(.*");

    private final Dialect dialect;
    private final TableBinding binding;
    private final SourceChunk chunk;
    private final TableDefinition definition;
    private final boolean isIndexed;
    private final boolean isOrderCertain;

    /** The key's columns, in the order of the target's primary key. */
    private final List<String> names;

    private final StringJoiner condition = new StringJoiner(" AND ").add("TRUE");
    private final List<Object> parameters = new ArrayList<>();

    KeyRange(Dialect dialect, TableBinding binding, SourceChunk chunk) {
        this.dialect = dialect;
        this.binding = binding;
        this.chunk = chunk;
        definition = chunk.schema().definition();
        List<String> types =
                binding.key().stream().map(i -> binding.columns().get(i).type()).toList();
        isOrderCertain = types.size() == 1
                && KeyCells.isInteger(
                        definition.columns().get(definition.key().get(0)).type())
                && INTEGER.matcher(types.get(0)).matches();
        isIndexed = binding.hasSameKeyInTarget() && types.stream().noneMatch(LABELS.asMatchPredicate());
        names = isIndexed ? binding.table().key() : binding.keyNames();
        chunk.startsAfter().ifPresent(key -> addBound(key, ">", ">"));
        chunk.endsWith().ifPresent(key -> addBound(key, "<", "<="));
    }

    /** Whether the target is known to order the keys as the source does. Every database orders integers alike. */
    boolean isOrderCertain() {
        return isOrderCertain;
    }

    /** Whether the chunk can be matched by range, which needs a key of one integer or the target's index on the key. */
    boolean isReadable() {
        return isOrderCertain || isIndexed;
    }

    String allRows() {
        return condition.toString();
    }

    /** Selects the range's first rows in order, and more of them than the chunk accounts for. */
    String firstRows() {
        // An unqualified name in ORDER BY would refer to a column that the query has cast to text.
        String table = dialect.quote(binding.table().name());
        List<String> order =
                names.stream().map(name -> table + "." + dialect.quote(name)).toList();
        return condition + " ORDER BY " + String.join(", ", order) + " LIMIT "
                + (chunk.maxRows() + chunk.omittedKeys().size() + 1);
    }

    List<Object> parameters() {
        return parameters;
    }

    /** The values of the keys that the chunk says nothing about. */
    List<List<Object>> omittedKeys() {
        return chunk.omittedKeys().stream().map(this::valuesOf).toList();
    }

    private void addBound(Row key, String strictOperator, String operator) {
        List<Object> inTableOrder = valuesOf(key);
        List<Object> values = names.stream()
                .map(name -> inTableOrder.get(binding.keyNames().indexOf(name)))
                .toList();
        if (dialect.product().indexesRowComparisons()) {
            condition.add(dialect.quote(names) + " " + operator + " ("
                    + String.join(", ", Collections.nCopies(names.size(), "?")) + ")");
            parameters.addAll(values);
            return;
        }
        StringJoiner anyColumn = new StringJoiner(" OR ", "(", ")");
        StringBuilder equalBefore = new StringBuilder();
        for (int i = 0; i < names.size(); i++) {
            String column = dialect.quote(names.get(i));
            anyColumn.add(equalBefore + column + " " + (i == names.size() - 1 ? operator : strictOperator) + " ?");
            equalBefore.append(column).append(" = ? AND ");
            parameters.addAll(values.subList(0, i + 1));
        }
        condition.add(anyColumn.toString());
    }

    private List<Object> valuesOf(Row key) {
        return binding.decodeKey(KeyCells.asRow(definition, key));
    }
}
