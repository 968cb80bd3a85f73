package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.SinkClient;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Compares tables across servers, by normalising the result of SELECT so that equal values have equal text. */
public final class TableContents {
    private static final String POSITIONS = "cistern_positions";
    private static final ObjectReader EXACT_JSON =
            Api.JSON.readerFor(Object.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private TableContents() {}

    /** Checks that the copy equals the source. An empty source table need not exist in the copy. */
    public static void assertEqual(Database source, String namespace, Database target, String copy) {
        assertEqual(source, namespace, target, copy, source.tables(namespace));
    }

    /** Waits until the copy equals the source, which must be idle, and the sink has nothing left to repair. */
    public static void awaitEqual(Database source, String namespace, Database target, String copy, SinkClient sink) {
        Await.value(
                "an equal copy",
                () -> {
                    JsonNode status = sink.status();
                    assertThat(status.get("state").asText()).as("%s", status).isNotEqualTo("FAILED");
                    if (!status.get("repairing").isEmpty() || status.path("lag").asLong() > 0) {
                        return status.toString();
                    }
                    try {
                        assertEqual(source, namespace, target, copy);
                        return "";
                    } catch (AssertionError different) {
                        Await.pause(Duration.ofMillis(200));
                        return different.getMessage();
                    }
                },
                String::isEmpty);
    }

    public static void assertEqual(
            Database source, String namespace, Database target, String copy, List<String> tables) {
        List<String> copied = target.tables(copy).stream()
                .filter(table -> !table.equals(POSITIONS))
                .toList();

        assertThat(copied).isSubsetOf(tables);
        boolean sameVendor = source.getClass().equals(target.getClass());
        for (String table : tables) {
            List<String> expected = of(source, namespace, table, !sameVendor && source instanceof MySql);
            List<String> actual = copied.contains(table)
                    ? of(target, copy, table, !sameVendor && source instanceof MySql)
                    : List.of();
            assertThat(actual).as(table).hasSameSizeAs(expected);
            for (int row = 0; row < expected.size(); row++) {
                int at = Arrays.mismatch(
                        actual.get(row).toCharArray(), expected.get(row).toCharArray());
                assertThat(around(at, actual.get(row)))
                        .as("a row of " + table)
                        .isEqualTo(around(at, expected.get(row)));
            }
        }
    }

    static List<String> of(Database database, String namespace, String table) {
        return of(database, namespace, table, false);
    }

    private static List<String> of(Database database, String namespace, String table, boolean bitsAsNumbers) {
        List<String> bits = bitsAsNumbers && database instanceof Postgres
                ? database
                        .query(
                                "SELECT column_name FROM information_schema.columns WHERE data_type = 'bit' AND table_schema = '"
                                        + namespace + "' AND table_name = '" + table.replace("'", "''") + "'")
                        .stream()
                        .map(row -> row.get(0))
                        .toList()
                : List.of();
        return database.select(namespace, table).stream()
                .map(row -> {
                    Map<String, String> values = new TreeMap<>();
                    row.forEach((column, value) -> values.put(
                            column,
                            normalise(
                                    value != null && bits.contains(column)
                                            ? new BigInteger((String) value, 2)
                                            : value)));
                    return values.toString();
                })
                .sorted()
                .toList();
    }

    /** Returns the part of a row around the first difference, to keep failures readable, or the whole row if none. */
    private static String around(int difference, String row) {
        return difference < 0
                ? row
                : row.substring(Math.max(0, difference - 80), Math.min(row.length(), difference + 40));
    }

    private static String normalise(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? "1" : "0";
        } else if (value instanceof Double number) {
            // BigDecimal drops the sign of a negative zero, which no MySQL literal can express.
            return Double.isFinite(number)
                    ? normalise(new BigDecimal(NumberOutput.toString(number, true)).toPlainString())
                    : number.toString();
        } else if (value instanceof BigDecimal number) {
            return normalise(number.toPlainString());
        } else if (value instanceof List<?> list) {
            return list.stream().map(TableContents::normalise).toList().toString();
        } else if (value instanceof Map<?, ?> members) {
            Map<Object, String> sorted = new TreeMap<>();
            members.forEach((name, member) -> sorted.put(name, normalise(member)));
            return sorted.toString();
        }
        return value instanceof String text ? normaliseText(text) : value == null ? "NULL" : value.toString();
    }

    /** Removes trailing fractional zeros and the UTC suffix, and normalises the spacing and key order of JSON. */
    private static String normaliseText(String text) {
        if (text.matches("-?\\d+\\.\\d+|(\\d{4}-\\d\\d-\\d\\d[T ]|-?\\d?)\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?Z?")) {
            String bare = text.replace("Z", "").replace(' ', 'T');
            return bare.contains(".") ? bare.replaceFirst("\\.?0*$", "") : bare;
        }
        if (text.equals("NULL")) {
            return "'NULL'";
        }
        try {
            return text.matches("(?s)\\[.*]|\\{.*}|\".*\"") ? normalise(EXACT_JSON.readValue(text)) : text;
        } catch (IOException notJson) {
            return text;
        }
    }
}
