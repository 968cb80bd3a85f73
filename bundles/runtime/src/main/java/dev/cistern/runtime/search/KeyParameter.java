package dev.cistern.runtime.search;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A key as a user has given it.
 *
 * @param values by column name; a plain value has the empty name
 */
record KeyParameter(Map<String, String> values) {
    private static final int MAX_CHARACTERS = 4096;
    private static final String REMEDY =
            "Give a JSON object such as {\"id\":4711}, or the plain value of a key of one column";
    private static final JsonFactory JSON = new JsonFactory();

    static KeyParameter parse(String text) {
        if (text.length() > MAX_CHARACTERS) {
            throw CisternException.invalid(
                    "The key is longer than " + MAX_CHARACTERS + " characters", "Search by table and time instead");
        }
        if (!text.stripLeading().startsWith("{")) {
            return new KeyParameter(Map.of("", text));
        }
        Map<String, String> values = new HashMap<>();
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                JsonToken token = parser.nextToken();
                if (!token.isScalarValue()
                        || token == JsonToken.VALUE_NULL
                        || values.put(name, parser.getText()) != null) {
                    throw CisternException.invalid("The key does not have exactly one value for " + name, REMEDY);
                }
            }
            if (parser.nextToken() != null) {
                throw CisternException.invalid("The key goes on after its closing brace", REMEDY);
            }
        } catch (IOException e) {
            throw CisternException.invalid("The key starts with a brace, and is not valid JSON", REMEDY)
                    .because(e);
        }
        return new KeyParameter(values);
    }

    /**
     * Returns the one table that a request for a key names; empty if it is not among the known ones.
     */
    static Optional<TableId> tableIn(TableFilter filter, Stream<TableId> known) {
        List<FilterPattern> patterns = filter.includePatterns();
        if (patterns.size() != 1 || !patterns.get(0).hasLiteralTableName()) {
            throw CisternException.invalid(
                    "A key belongs to one table", "Name exactly one table in include, such as shop.orders");
        }
        List<TableId> matches = known.filter(filter::includes).distinct().toList();
        if (matches.size() > 1) {
            throw CisternException.invalid(
                    "A key belongs to one table, and include matches both " + matches.get(0) + " and " + matches.get(1),
                    "Name exactly one table");
        }
        return matches.stream().findAny();
    }

    /**
     * Returns the values in the order of the key, for the latest definition that they fit. Earlier and later definitions
     * are matched by that order, so that a renamed column changes nothing.
     *
     * @param definitions those that a table has had, oldest first
     */
    List<String> resolve(List<TableDefinition> definitions) {
        for (int i = definitions.size() - 1; i >= 0; i--) {
            TableDefinition table = definitions.get(i);
            List<String> texts = inOrderOf(table);
            if (!texts.isEmpty() && KeyValues.toRow(table, texts).isPresent()) {
                return texts;
            }
        }
        TableDefinition latest = definitions.get(definitions.size() - 1);
        if (latest.key().isEmpty()) {
            throw CisternException.invalid(latest.id() + " has no key", "Search by table and time instead");
        }
        String columns = latest.key().stream()
                .map(latest.columns()::get)
                .map(column -> column.name() + " " + column.declaredType())
                .collect(Collectors.joining(", "));
        throw CisternException.invalid(
                "The key does not fit that of " + latest.id() + ", which is (" + columns + ")", REMEDY);
    }

    /** Empty unless the values name exactly the key's columns. */
    private List<String> inOrderOf(TableDefinition table) {
        Map<Integer, String> byPart = new TreeMap<>();
        values.forEach(
                (name, value) -> byPart.put(name.isEmpty() ? 0 : table.key().indexOf(table.indexOf(name)), value));
        boolean fits = !byPart.containsKey(-1)
                && byPart.size() == values.size()
                && byPart.size() == table.key().size();
        return fits ? List.copyOf(byPart.values()) : List.of();
    }
}
