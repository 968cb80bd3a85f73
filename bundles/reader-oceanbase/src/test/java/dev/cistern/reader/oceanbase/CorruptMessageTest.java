package dev.cistern.reader.oceanbase;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.reader.oceanbase.connection.ProxyPacket;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.LogMessageIterator;
import dev.cistern.reader.oceanbase.decode.ParallelDecoder;
import dev.cistern.reader.oceanbase.decode.RowDecoderCache;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Decodes packets of updates: intact ones, and ones with seeded corruption before or after compression. */
class CorruptMessageTest {
    private static final int LIMIT = 1 << 20;

    @Test
    void valuesThatAPutOrADiffDoesNotHoldAreUntrustedOrAbsent() {
        assertThat(CellPrinter.records(LogMessage.read(new ByteReader(row(LogMessage.PUT, 0, 1)))))
                .containsExactly("update [id] [?1, ?{}, ?1970-01-01T00:00:01Z] [1, {}, 1970-01-01T00:00:01Z]");
        assertThat(CellPrinter.records(LogMessage.read(new ByteReader(row(LogMessage.UPDATE, 1, 1)))))
                .containsExactly(
                        "update [id] [1, absent, 1970-01-01T00:00:01Z] [1, absent, 1970-01-01T00:00:01Z]",
                        "gap [id] [] []");
    }

    @Test
    void parallelDecodingKeepsTheOrder() throws IOException {
        ByteWriter rows = new ByteWriter();
        IntStream.range(0, 3000).forEach(id -> rows.put(row(LogMessage.UPDATE, 0, id)));
        List<String> ids = new ArrayList<>();
        try (ParallelDecoder decoder = decoder()) {
            decoder.decode(read(packet(rows.toByteArray(), 3000)), decoded -> {
                ByteWriter record = decoded.records().get(0);
                ids.add(String.valueOf(new Row()
                        .read(new ByteReader(record.array(), 3, record.size() - 3), 1)
                        .integer(0)));
            });
        }
        assertThat(ids)
                .isEqualTo(IntStream.range(0, 3000).mapToObj(String::valueOf).toList());
    }

    @Test
    @Timeout(60)
    void corruptionNeverCausesAnUnexpectedException() throws IOException {
        Random random = new Random(1);
        int refused = 0;
        try (ParallelDecoder decoder = decoder()) {
            for (int round = 0; round < 30_000; round++) {
                byte[] message = row(LogMessage.UPDATE, 0, 1);
                byte[] packet =
                        round % 2 == 0 ? packet(corrupt(message, random), 1) : corrupt(packet(message, 1), random);
                try {
                    decoder.decode(
                            read(packet),
                            decoded -> assertThat(decoded.message().id()
                                            + decoded.message().commitMicros()
                                            + decoded.records())
                                    .isNotEmpty());
                } catch (CisternException | EOFException e) {
                    refused++;
                }
            }
        }
        assertThat(refused).isGreaterThan(10_000);
    }

    private static ParallelDecoder decoder() {
        return new ParallelDecoder(new RowDecoderCache(table -> true, table -> new TableSchema(1, table)), 3);
    }

    private static LogMessageIterator read(byte[] packet) throws IOException {
        return ProxyPacket.read(new DataInputStream(new ByteArrayInputStream(packet)), LIMIT * 4)
                .messages(LIMIT * 4);
    }

    private static byte[] corrupt(byte[] bytes, Random random) {
        for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
            bytes[random.nextInt(bytes.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(3) - 1);
        }
        return bytes;
    }

    private static byte[] packet(byte[] messages, int count) throws IOException {
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        CodedOutputStream fields = CodedOutputStream.newInstance(payload);
        fields.writeInt32(1, 1);
        fields.writeInt32(2, messages.length);
        fields.writeInt32(4, count);
        fields.writeByteArray(100, LZ4Factory.safeInstance().fastCompressor().compress(messages));
        fields.flush();
        return ByteBuffer.allocate(7 + payload.size())
                .putShort((short) 2)
                .put((byte) ProxyPacket.DATA)
                .putInt(payload.size())
                .put(payload.toByteArray())
                .array();
    }

    /** Builds a message for a row of three columns. If {@code diff} is 1, the JSON column is marked as a diff. */
    private static byte[] row(int type, int diff, int id) {
        ByteWriter values = strings(String.valueOf(id), "{}", "1.000000");
        Map<Integer, ByteWriter> items = new TreeMap<>(Map.of(
                53,
                string("t.db"),
                57,
                string("rows"),
                61,
                strings("id", "doc", "at"),
                65,
                array(0x12, 3, 245, 7),
                69,
                strings("(0)"),
                89,
                values,
                93,
                values,
                97,
                new ByteWriter().put(0x15).putLittleEndian(1, 8),
                105,
                strings("binary", "utf8mb4", "binary"),
                177,
                array(0x12, 0, diff, 0)));
        items.put(165, array(0x11, 0, 0, 0));
        ByteBuffer out = ByteBuffer.allocate(1024)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(17, (byte) 3)
                .put(19, (byte) type)
                .put(32, (byte) 5)
                .position(185);
        IntStream.iterate(41, at -> at < 181, at -> at + 4).forEach(at -> out.putInt(at, -1));
        items.forEach((at, item) -> out.putInt(at, out.position() - 12).put(item.toByteArray()));
        return Arrays.copyOf(out.putInt(4, out.position() - 8).array(), out.position());
    }

    private static ByteWriter string(String text) {
        return new ByteWriter().put(0x0B).putLittleEndian(text.length() + 1, 4).putUtf8(text + "\0");
    }

    private static ByteWriter array(int tag, int... octets) {
        ByteWriter out = new ByteWriter().put(tag).putLittleEndian(octets.length, 4);
        IntStream.of(octets).forEach(out::put);
        return out;
    }

    private static ByteWriter strings(String... texts) {
        ByteWriter out =
                new ByteWriter().put(0x1B).putLittleEndian(texts.length, 4).putLittleEndian(0, 4);
        ByteWriter data = new ByteWriter();
        Stream.of(texts)
                .forEach(text -> out.putLittleEndian(data.putUtf8(text + "\0").size(), 4));
        return out.put(data);
    }
}
