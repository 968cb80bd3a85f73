package dev.cistern.reader.db2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.decode.Db2RowDecoder;
import dev.cistern.reader.db2.decode.RowImage;
import dev.cistern.reader.db2.log.Db2Change;
import dev.cistern.reader.db2.log.Db2LogRecord;
import dev.cistern.reader.db2.log.LogRecordHeader;
import dev.cistern.reader.db2.log.LogRecordParser;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.transaction.Db2TransactionAssembler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Parses log records that other people captured from real servers. Expected values that their sources do not state are
 * model-labelled.
 */
class PublishedRecordsTest {
    private static final Path PUBLISHED = Path.of("../../../shared/data/db2/records.jsonl");
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void everyRecordYieldsItsExpectedFields() throws IOException {
        assumeTrue(Files.exists(PUBLISHED), "The published records are not beside this checkout");
        List<JsonNode> samples = JSON.readerFor(JsonNode.class)
                .<JsonNode>readValues(PUBLISHED.toFile())
                .readAll();

        assertThat(samples).hasSize(7).allSatisfy(sample -> {
            ObjectNode expected = ((ObjectNode) sample.get("expected_from_source"))
                    .setAll((ObjectNode) sample.get("expected_model_labelled"));
            Map<String, Object> fields = parse(sample, expected);
            fields.keySet().removeIf(field -> !expected.has(field));
            assertThat(fields)
                    .as(sample.get("id").asText())
                    .isNotEmpty()
                    .allSatisfy((field, value) -> assertThat(value.toString())
                            .as(field)
                            .isEqualTo(
                                    field.equals("values")
                                            ? expected.get(field)
                                                    .valueStream()
                                                    .map(JsonNode::asText)
                                                    .toList()
                                                    .toString()
                                            : expected.get(field).asText()));
            assertThat(fields.containsKey("values"))
                    .isEqualTo(sample.get("complete").asBoolean());
        });
    }

    /** Parses a sample into its fields. A truncated sample is padded with zeros to reach its stated length. */
    private static Map<String, Object> parse(JsonNode sample, JsonNode expected) {
        Db2Table table = SampleRows.table(sample.at("/table/columns")
                .valueStream()
                .map(column -> new Db2Column(
                        column.get("name").asText(),
                        column.get("type").asText(),
                        column.get("length").asInt(),
                        column.get("scale").asInt(),
                        column.get("nullable").asBoolean(),
                        column.get("codepage").asInt()))
                .toList());
        String hex = sample.get("hex").asText();
        String form = sample.get("form").asText();
        Map<String, Object> fields = new HashMap<>();
        if (form.equals("row_data")) {
            fields.put(
                    "values",
                    SampleRows.format(
                            table,
                            SampleRows.image(hex, expected.get("fixed_length").asInt())));
            return fields;
        }
        ByteReader bytes = new ByteReader(
                HexFormat.of().parseHex(sample.get("complete").asBoolean() ? hex : hex + "00".repeat(500)));
        Db2LogRecord logRecord = form.equals("framed")
                ? Db2LogRecord.split(bytes, 1).get(0)
                : new Db2LogRecord(
                        Lri.NONE,
                        0,
                        form.equals("record") ? LogRecordHeader.read(bytes) : new LogRecordHeader(0, 0x4E, 2, 0),
                        bytes);
        Db2Change change = LogRecordParser.parse(logRecord, any -> true).get(0);
        RowImage image = new RowImage(change.after());
        fields.putAll(Map.of(
                "lri_part1",
                logRecord.lri().part1(),
                "lri_part2",
                logRecord.lri().part2(),
                "sqlcode",
                logRecord.sqlcode(),
                "record_length",
                logRecord.header().length(),
                "record_type",
                logRecord.header().type(),
                "record_flags",
                logRecord.header().flags(),
                "tid",
                Db2TransactionAssembler.transactionIdOf(logRecord)));
        fields.putAll(Map.of(
                "function",
                change.kind() == Db2Change.Kind.INSERT ? 162 : 0,
                "tablespace_id",
                change.tableIds() >> 16,
                "table_id",
                change.tableIds() & 0xFFFF,
                "rid",
                HexFormat.of().toHexDigits(change.detail(), 12),
                "image_length",
                change.after().remaining()));
        assertThat(image.isInternal() || image.isOverflow() || image.isPointer())
                .isFalse();
        if (!table.columns().isEmpty()) {
            assertThat(new Db2RowDecoder(table, column -> true).columnCount(image))
                    .isEqualTo(table.columns().size());
        }
        if (form.equals("framed")) {
            fields.put("values", SampleRows.format(table, image));
        }
        return fields;
    }
}
