package dev.cistern.reader.oceanbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.oceanbase.connection.ProxyPacket;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.LogMessageIterator;
import dev.cistern.reader.oceanbase.decode.MessagePart;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Decodes messages that the vendor's serializer wrote and packets that its client accepted. The values are invented.
 */
class VendorBytesTest {
    private static final Path PUBLISHED = Path.of("../../../shared/data/oceanbase");
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HexFormat HEX = HexFormat.of();
    private static final int LIMIT = 1 << 20;

    private final Map<String, JsonNode> samples = new LinkedHashMap<>();

    @BeforeEach
    void load() throws IOException {
        assumeTrue(Files.isDirectory(PUBLISHED), "The vendor's bytes are not beside this checkout");
        for (String file : List.of("records.jsonl", "frames.jsonl")) {
            JSON.readerFor(JsonNode.class)
                    .<JsonNode>readValues(PUBLISHED.resolve(file).toFile())
                    .readAll()
                    .forEach(sample -> samples.put(sample.get("name").asText(), sample));
        }
    }

    @Test
    void everyMessageGivesItsWireValues() {
        assertThat(samples.values())
                .filteredOn(sample -> sample.has("wire"))
                .hasSize(25)
                .allSatisfy(sample -> assertWire(message(sample.get("name").asText()), sample));
    }

    @Test
    void everyPacketGivesItsFields() throws IOException {
        JsonNode request = samples.get("handshake-request").get("expected");
        assertThat(ProxyPacket.handshake(
                        request.get("ip").asText(),
                        request.get("id").asText(),
                        request.get("version").asText(),
                        request.get("configuration").asText()))
                .isEqualTo(bytes("handshake-request"));
        assertThat(packet("handshake-response"))
                .extracting(ProxyPacket::type, packet -> packet.number(1), packet -> packet.text(3))
                .containsExactly(ProxyPacket.HANDSHAKE_RESPONSE, 0L, "2.0.1");
        assertThat(packet("status"))
                .extracting(ProxyPacket::type, packet -> packet.number(2))
                .containsExactly(ProxyPacket.STATUS, 2983L);
        assertThat(packet("error"))
                .extracting(ProxyPacket::type, packet -> packet.number(1), packet -> packet.text(2))
                .containsExactly(ProxyPacket.ERROR, 502L, "Failed to auth");
        for (String name : List.of("data-lz4", "data-plain")) {
            LogMessageIterator messages = packet(name).messages(LIMIT);
            samples.get(name)
                    .at("/expected/records")
                    .forEach(record -> assertWire(messages.poll(), samples.get(record.asText())));
            assertThat(messages.poll()).isNull();
        }
    }

    @Test
    void rowsBecomeRecords() {
        assertThat(CellPrinter.records(message("sub5/insert-types")))
                .containsExactly(
                        "insert [id] [] [-2147483648, 18446744073709551615, -128, -12345678901234567890.0123456789, 1.5E300, 2730, 2024-02-29, -838:59:58.500,"
                                + " 2024-02-29T23:59:59.000001, 2024-02-29T23:59:59.000001Z, 2024, ab, , null, 中文, 00ff00, 89504e4700, b, x,z, {\"a\": [1, null]}, 海😀]")
                .isEqualTo(CellPrinter.records(message("sub2/insert-types")));
        assertThat(CellPrinter.records(message("sub5/insert-composite-key")))
                .containsExactly("insert [line, region] [] [7, 3, 1, 6]");
        assertThat(CellPrinter.records(message("sub5/insert-no-key"))).containsExactly("insert [] [] [hello]");
        assertThat(CellPrinter.records(message("sub5/update")))
                .containsExactly("update [id] [1, A-1, 12.34, null] [1, A-1, -0.50, ]");
        assertThat(CellPrinter.records(message("sub5/update-padding")))
                .containsExactly("update [id] [2, A-1, -0.50, absent] [2, A-2, -0.50, absent]");
        assertThat(CellPrinter.records(message("sub2/update")))
                .containsExactly("update [id] [1, A-1, 12.34, ?] [1, A-1, -0.50, ]");
    }

    @Test
    void aWrongChecksumIsRefused() {
        byte[] damaged = bytes("sub5/heartbeat-crc");
        damaged[34] ^= 1;

        assertThatThrownBy(() -> LogMessage.read(new ByteReader(damaged))).hasMessageContaining("checksum");
    }

    private void assertWire(LogMessage message, JsonNode sample) {
        ObjectNode wire = ((ObjectNode) sample.get("wire")).deepCopy().remove(List.of("subVersion", "crc"));
        Map<String, Object> read = new HashMap<>(Map.of(
                "op",
                message.type(),
                "category",
                message.category(),
                "commitMicros",
                message.commitMicros(),
                "checkpointMicros",
                message.checkpointMicros(),
                "db",
                message.text(MessagePart.DATABASE),
                "table",
                message.text(MessagePart.TABLE)));
        Map.of(
                        "ids",
                        MessagePart.IDS,
                        "names",
                        MessagePart.NAMES,
                        "charsets",
                        MessagePart.CHARSETS,
                        "keyText",
                        MessagePart.KEY_TEXT)
                .forEach((name, part) -> read.put(name, message.texts(part)));
        Map.of("oldHex", MessagePart.OLD_VALUES, "newHex", MessagePart.NEW_VALUES)
                .forEach((name, part) -> read.put(
                        name,
                        Stream.of(message.values(part))
                                .map(value -> value == null ? "NULL" : HEX.formatHex(value.bytes(value.remaining())))
                                .toList()));
        List<String> names = List.of(
                "types",
                "pk",
                "uk",
                "flags",
                "notNull",
                "signed",
                "lengths",
                "precisions",
                "scales",
                "oldOrigins",
                "newOrigins",
                "diff");
        List<MessagePart> parts = List.of(
                MessagePart.TYPES,
                MessagePart.PRIMARY_KEY,
                MessagePart.UNIQUE_KEYS,
                MessagePart.FLAGS,
                MessagePart.NOT_NULL,
                MessagePart.SIGNED,
                MessagePart.LENGTHS,
                MessagePart.PRECISIONS,
                MessagePart.SCALES,
                MessagePart.OLD_ORIGINS,
                MessagePart.NEW_ORIGINS,
                MessagePart.DIFFS);
        IntStream.range(0, names.size())
                .forEach(i -> read.put(
                        names.get(i),
                        LongStream.of(message.numbers(parts.get(i))).boxed().toList()));

        assertThat(wire.properties()).allSatisfy(field -> {
            Object value = read.get(field.getKey());
            Object expected = value instanceof List<?>
                    ? field.getValue()
                            .valueStream()
                            .map(element -> element.asText(field.getKey().endsWith("Hex") ? "NULL" : ""))
                            .toList()
                    : field.getValue().asText("");
            assertThat(value).as(sample.get("name") + " " + field.getKey()).hasToString(expected.toString());
        });
    }

    private LogMessage message(String name) {
        return LogMessage.read(new ByteReader(bytes(name)));
    }

    private ProxyPacket packet(String name) throws IOException {
        return ProxyPacket.read(new DataInputStream(new ByteArrayInputStream(bytes(name))), LIMIT);
    }

    private byte[] bytes(String name) {
        return HEX.parseHex(samples.get(name).get("hex").asText());
    }
}
