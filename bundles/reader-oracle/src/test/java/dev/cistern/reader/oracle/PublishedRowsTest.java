package dev.cistern.reader.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.oracle.connection.mining.LogMinerQuery;
import dev.cistern.reader.oracle.connection.mining.RedoLogFile;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.CommittedChangeHandler;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoParser;
import dev.cistern.reader.oracle.decode.redo.RedoStatement;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests LogMiner rows that other projects published from real servers. The expected values are model-labelled. */
public class PublishedRowsTest {
    private static final Path PUBLISHED = Path.of("../../../shared/data/oracle");
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String LOCATOR =
            "DECLARE BEGIN select \"C\" into loc_c from \"O\".\"T\" where \"ID\" = '1' for update;";

    /** SQL_REDO texts for the sequences that were published without them. */
    private static final Map<String, List<String>> TEXTS = Map.of(
            "lob-savepoint-inline",
                    List.of(
                            "insert into \"O\".\"T\"(\"ID\",\"C\") values ('1',EMPTY_CLOB())",
                            "update \"O\".\"T\" set \"C\" = 'a' where \"ID\" = '1'",
                            "update \"O\".\"T\" set \"C\" = EMPTY_CLOB() where \"ID\" = '1'",
                            "update \"O\".\"T\" set \"C\" = 'b' where \"ID\" = '1'"),
            "lob-savepoint-out-of-row",
                    List.of(
                            "update \"O\".\"T\" set \"N\" = '2' where \"ID\" = '1' and \"N\" = '1'",
                            LOCATOR,
                            "buf_c := 'b'; dbms_lob.write(loc_c, 1, 1, buf_c);",
                            "dbms_lob.trim(loc_c, 1);"));

    @TempDir
    private Path folder;

    public static List<JsonNode> published(String file) throws IOException {
        assumeTrue(Files.isDirectory(PUBLISHED), "The published rows are not beside this checkout");
        return JSON.readerFor(JsonNode.class)
                .<JsonNode>readValues(PUBLISHED.resolve(file).toFile())
                .readAll();
    }

    @Test
    void everyStatementParsesToItsExpectedParts() throws IOException {
        List<JsonNode> samples = published("statements.jsonl");
        assertThat(samples).hasSize(55).allSatisfy(sample -> {
            JsonNode expected = sample.get("expected");
            String sql = sample.get("sql_redo").asText();
            if (expected.get("operation").asText().equals("PARSE_ERROR")) {
                assertThatThrownBy(() -> RedoParser.parse(sql)).isInstanceOf(CisternException.class);
                return;
            }
            RedoStatement statement = RedoParser.parse(sql);
            ObjectNode parts = images(statement.operation().name(), statement.where(), statement.after())
                    .put("owner", statement.owner())
                    .put("table", statement.table())
                    .put("rowid", statement.rowId())
                    .put("column", statement.column())
                    .put("amount", (int) statement.amount())
                    .put("offset", (int) statement.offset());
            parts.set("data", json(statement.data()));
            parts.set("changed", JSON.valueToTree(statement.values().keySet()));
            assertThat(parts.properties()).as(sample.get("id").asText()).containsAll(expected.properties());
        });
    }

    @Test
    void everySequenceYieldsItsCommittedChanges() throws IOException {
        assertThat(published("sequences.jsonl")).hasSize(10).allSatisfy(this::assertSequence);
    }

    private void assertSequence(JsonNode sequence) throws SQLException {
        String id = sequence.get("id").asText();
        try (AssemblerFixture fixture = new AssemblerFixture(folder)) {
            LogMinerQuery contents = LogMinerQuery.after(
                    new RedoLogFile(1, 1, RedoLogFile.State.ARCHIVED, 1, 2, List.of()), 0, fixture::accept);
            for (int i = 0; i < sequence.get("rows").size(); i++) {
                contents.accept(toResultSet(sequence.get("rows").get(i), i, TEXTS.getOrDefault(id, List.of())));
            }
            JsonNode committed = sequence.at("/expected/committed");
            assertThat(fixture.committed).as(id).hasSize(committed.size());
            for (int i = 0; i < committed.size(); i++) {
                List<CommittedChangeHandler.RowChange> changes = fixture.committed.get(i);
                assertThat(changes)
                        .as(id)
                        .hasSize(committed.get(i).get("changes").size());
                for (int j = 0; j < changes.size(); j++) {
                    assertChange(
                            changes.get(j),
                            committed.get(i).get("changes").get(j),
                            committed.get(i).get("xid").asText());
                }
            }
            assertThat(fixture.open())
                    .as(id)
                    .isEqualTo(sequence.at("/expected/open")
                            .valueStream()
                            .map(JsonNode::asText)
                            .toList());
            assertThat(fixture.ambiguousUndos).as(id).isZero();
        }
    }

    private static void assertChange(CommittedChangeHandler.RowChange change, JsonNode expected, String xid) {
        Map<String, RedoLiteral> after = new HashMap<>(change.before());
        after.putAll(change.values());
        assertThat(images(change.op().name(), change.before(), after).properties())
                .allSatisfy(
                        part -> assertThat(expected.has(part.getKey()) ? expected.get(part.getKey()) : part.getValue())
                                .isEqualTo(part.getValue()));
        assertThat(expected.get("rows").valueStream().map(JsonNode::asLong))
                .contains(change.first().scn());
        assertThat(change.first().transactionId())
                .isEqualTo(LongStream.of(xid(xid)).mapToObj(Long::toString).collect(Collectors.joining(".")));
    }

    /** Presents a published row as a result set. Its index serves as its SCN, and a truncated text is substituted. */
    private static ResultSet toResultSet(JsonNode row, int index, List<String> texts) {
        int code = row.get("operation_code").asInt();
        String substitute = index < texts.size()
                ? texts.get(index)
                : code == RedoRow.INSERT
                        ? "insert into \"O\".\"T\"(\"A\") values ('1')"
                        : code == RedoRow.DELETE ? "delete from \"O\".\"T\"" : "update \"O\".\"T\" set \"A\" = '1'";
        String prefix = row.path("sql_redo_prefix").asText();
        long[] xid = xid(row.get("xid").asText());
        Object[] columns = {
            1,
            index + 1,
            16,
            index,
            null,
            code,
            xid[0],
            xid[1],
            xid[2],
            row.path("rollback").asInt(),
            row.path("data_obj").asLong(),
            "",
            row.path("row_id").asText("AAAS0000000000" + index),
            0,
            "",
            row.path("csf").asInt(),
            row.path("sql_redo").asText(prefix.endsWith("*/") ? prefix : substitute)
        };
        return (ResultSet) Proxy.newProxyInstance(
                ResultSet.class.getClassLoader(), new Class<?>[] {ResultSet.class}, (self, method, arguments) -> {
                    Object value = columns[(Integer) arguments[0] - 1];
                    return method.getName().equals("getLong") ? (Object) ((Number) value).longValue() : value;
                });
    }

    private static long[] xid(String text) {
        if (text.contains(".")) {
            return Stream.of(text.split("\\.")).mapToLong(Long::parseLong).toArray();
        }
        ByteReader in = new ByteReader(HexFormat.of().parseHex(text));
        return new long[] {in.littleEndian(2), in.littleEndian(2), in.littleEndian(4)};
    }

    private static ObjectNode images(
            String operation, Map<String, RedoLiteral> before, Map<String, RedoLiteral> after) {
        ObjectNode parts = JSON.createObjectNode().put("operation", operation);
        parts.set("before", operation.equals("INSERT") ? null : json(before));
        parts.set("after", operation.matches("INSERT|UPDATE") ? json(after) : null);
        return parts;
    }

    private static JsonNode json(Map<String, RedoLiteral> row) {
        ObjectNode image = JSON.createObjectNode();
        row.forEach((column, value) -> image.set(column, json(value)));
        return image;
    }

    private static JsonNode json(RedoLiteral value) {
        ObjectNode node =
                JSON.createObjectNode().put("kind", value.kind().name().toLowerCase(Locale.ROOT));
        if (!value.kind().name().matches("EMPTY.*|UNSUPPORTED")) {
            node.put("value", value.text());
        }
        return value.kind() == RedoLiteral.Kind.NULL
                ? null
                : value.mask().isEmpty() ? node : node.put("format", value.mask());
    }
}
