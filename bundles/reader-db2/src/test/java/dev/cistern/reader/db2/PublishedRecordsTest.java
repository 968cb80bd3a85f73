package dev.cistern.reader.db2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.decode.Db2Change;
import dev.cistern.reader.db2.decode.Db2LogRecord;
import dev.cistern.reader.db2.decode.Db2RowDecoder;
import dev.cistern.reader.db2.decode.LogRecordHeader;
import dev.cistern.reader.db2.decode.LogRecordParser;
import dev.cistern.reader.db2.decode.RowImage;
import dev.cistern.reader.db2.position.Lri;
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

/** Bytes that other people captured from real servers. The values that they did not state are model-labelled. */
class PublishedRecordsTest {
    private static final Path PUBLISHED = Path.of("../../../shared/data/db2/records.jsonl");
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void everyRecordGivesItsExpectedFields() throws IOException {
        assumeTrue(Files.exists(PUBLISHED), "The published records are not beside this checkout");
        List<JsonNode> samples = JSON.readerFor(JsonNode.class)
                .<JsonNode>readValues(PUBLISHED.toFile())
                .readAll();

        assertThat(samples).hasSize(7).allSatisfy(sample -> {
            ObjectNode expected = ((ObjectNode) sample.get("expected_from_source"))
                    .setAll((ObjectNode) sample.get("expected_model_labelled"));
            Map<String, Object> read = read(sample, expected);
            read.keySet().removeIf(field -> !expected.has(field));
            assertThat(read)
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
            assertThat(read.containsKey("values"))
                    .isEqualTo(sample.get("complete").asBoolean());
        });
    }

    /** A sample that is cut off is filled up with zeros to the length that it states. */
    private static Map<String, Object> read(JsonNode sample, JsonNode expected) {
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
        Map<String, Object> read = new HashMap<>();
        if (form.equals("row_data")) {
            read.put(
                    "values",
                    SampleRows.shown(
                            table,
                            SampleRows.image(hex, expected.get("fixed_length").asInt())));
            return read;
        }
        ByteReader bytes = new ByteReader(
                HexFormat.of().parseHex(sample.get("complete").asBoolean() ? hex : hex + "00".repeat(500)));
        Db2LogRecord entry = form.equals("framed")
                ? Db2LogRecord.split(bytes, 1).get(0)
                : new Db2LogRecord(
                        Lri.NONE,
                        0,
                        form.equals("record") ? LogRecordHeader.read(bytes) : new LogRecordHeader(0, 0x4E, 2, 0),
                        bytes);
        Db2Change change = LogRecordParser.of(entry, any -> true).get(0);
        RowImage image = RowImage.of(change.after());
        read.putAll(Map.of(
                "lri_part1",
                entry.lri().part1(),
                "lri_part2",
                entry.lri().part2(),
                "sqlcode",
                entry.sqlcode(),
                "record_length",
                entry.header().length(),
                "record_type",
                entry.header().type(),
                "record_flags",
                entry.header().flags(),
                "tid",
                Db2TransactionAssembler.idOf(entry)));
        read.putAll(Map.of(
                "function",
                change.kind() == Db2Change.Kind.INSERT ? 162 : 0,
                "tablespace_id",
                change.table() >> 16,
                "table_id",
                change.table() & 0xFFFF,
                "rid",
                HexFormat.of().toHexDigits(change.detail(), 12),
                "image_length",
                change.after().remaining()));
        assertThat(image.isInternal() || image.isOverflow() || image.isPointer())
                .isFalse();
        if (!table.columns().isEmpty()) {
            assertThat(new Db2RowDecoder(table, column -> true).columnsIn(image))
                    .isEqualTo(table.columns().size());
        }
        if (form.equals("framed")) {
            read.put("values", SampleRows.shown(table, image));
        }
        return read;
    }
}
