package dev.cistern.itests.oceanbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.JDBCType;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32;

/**
 * Encodes OceanBase log messages of version 3.5. A message has a fixed header, whose slots hold the offsets of the
 * variable-length items that follow it.
 */
final class MessageWriter {
    static final String TENANT = "sales";
    static final int HEARTBEAT = 4;
    static final int BEGIN = 6;
    static final int COMMIT = 7;

    private static final int HEADER_END = 185;
    private static final int MAX_INLINE_CHARS = 2000;

    private final ByteBuffer header = ByteBuffer.allocate(HEADER_END).order(ByteOrder.LITTLE_ENDIAN);
    private final ByteWriter items = new ByteWriter();
    private final long commitMicros;

    MessageWriter(int type, long commitMicros, long checkpointMicros, String id) {
        this.commitMicros = commitMicros;
        IntStream.iterate(41, at -> at < HEADER_END - 4, at -> at + 4).forEach(at -> header.putInt(at, -1));
        header.putShort(0, (short) 3)
                .putShort(2, (short) 1)
                .put(12, (byte) 0x12)
                .putInt(13, 104);
        header.put(17, new byte[] {3, 4, (byte) type, 1})
                .putInt(21, type <= 2 ? 0 : 4)
                .put(32, (byte) 5)
                .putLong(33, commitMicros / 1_000_000);
        header.putLong(73, checkpointMicros / 1_000_000).putLong(81, checkpointMicros % 1_000_000);
        string(41, "US-ASCII").strings(113, Arrays.asList("0", id, null));
    }

    static MessageWriter of(ModelEvent event, long commitMicros, long checkpointMicros, String id) {
        if (event instanceof ModelEvent.Ddl ddl) {
            return ddl(
                    ddl.table().schema(),
                    ddl.sql('`', MessageWriter::type, " REPLICA_NUM = 1 BLOCK_SIZE 16384"),
                    commitMicros,
                    checkpointMicros,
                    id);
        }
        ModelEvent.Change change = (ModelEvent.Change) event;
        List<ModelTable.Column> columns = change.table().columns();
        MessageWriter row = new MessageWriter(
                change.before() == null ? 0 : change.after() == null ? 2 : 1, commitMicros, checkpointMicros, "row");
        row.string(53, TENANT + "." + change.table().schema())
                .string(57, change.table().name())
                .strings(61, columns.stream().map(ModelTable.Column::name).toList());
        row.numbers(65, 0x12, 1, columns.stream().mapToLong(MessageWriter::code))
                .strings(69, List.of("(0)"))
                .numbers(97, 0x15, 4, LongStream.of(0));
        row.strings(
                105,
                columns.stream()
                        .map(column -> column.type() == Types.VARCHAR || column.isLarge() ? "utf8mb4" : "binary")
                        .toList());
        row.numbers(133, 0x12, 1, columns.stream().mapToLong(column -> 1))
                .numbers(165, 0x17, 8, columns.stream().mapToLong(ModelTable.Column::scale));
        // An out-of-row LOB is not logged unless it changes. The message then holds a null that is marked as padding.
        IntPredicate padded = i -> change.before() != null
                && change.before().get(i) instanceof String text
                && columns.get(i).isLarge()
                && text.length() > MAX_INLINE_CHARS
                && (change.after() == null || !change.alters(i));
        return row.image(89, 169, change.before(), padded).image(93, 173, change.after(), padded);
    }

    static MessageWriter ddl(String database, String sql, long commitMicros, long checkpointMicros, String id) {
        return new MessageWriter(8, commitMicros, checkpointMicros, id)
                .string(53, database.isEmpty() ? TENANT : TENANT + "." + database)
                .strings(61, List.of("ddl", "env"))
                .numbers(65, 0x12, 1, LongStream.of(253, 253))
                .strings(89, List.of())
                .strings(93, List.of(sql, id));
    }

    /** Appends the message's tail and checksum, and returns its bytes. */
    byte[] toBytes() {
        beginItem(117)
                .put(0x12)
                .putLittleEndian(12, 4)
                .putLittleEndian(1, 4)
                .putLittleEndian(commitMicros % 1_000_000, 4);
        header.putInt(4, HEADER_END + items.size() + 4 - 8);
        ByteWriter message = new ByteWriter().put(header.array()).put(items);
        CRC32 checksum = new CRC32();
        checksum.update(message.toByteArray());
        return message.putLittleEndian(checksum.getValue(), 4).toByteArray();
    }

    private MessageWriter image(int valuesAt, int originsAt, List<Object> row, IntPredicate padded) {
        int count = row == null ? 0 : row.size();
        strings(
                valuesAt,
                IntStream.range(0, count)
                        .mapToObj(i -> padded.test(i) ? null : row.get(i))
                        .toList());
        return numbers(originsAt, 0x12, 1, IntStream.range(0, count).mapToLong(i -> padded.test(i) ? 2 : 0));
    }

    private MessageWriter string(int at, String text) {
        byte[] bytes = (text + "\0").getBytes(UTF_8);
        beginItem(at).put(0x0B).putLittleEndian(bytes.length, 4).put(bytes);
        return this;
    }

    private MessageWriter strings(int at, List<?> values) {
        beginItem(at).put(0x1B).putLittleEndian(values.size(), 4).putLittleEndian(0, values.isEmpty() ? 0 : 4);
        ByteWriter data = new ByteWriter();
        for (Object value : values) {
            if (value != null) {
                data.put(value instanceof byte[] bytes ? bytes : text(value).getBytes(UTF_8))
                        .put(0);
            }
            items.putLittleEndian(data.size(), 4);
        }
        items.put(data);
        return this;
    }

    private MessageWriter numbers(int at, int tag, int width, LongStream values) {
        long[] all = values.toArray();
        beginItem(at).put(tag).putLittleEndian(all.length, 4);
        LongStream.of(all).forEach(value -> items.putLittleEndian(value, width));
        return this;
    }

    private ByteWriter beginItem(int at) {
        header.putInt(at, HEADER_END + items.size() - 12);
        return items;
    }

    static String text(Object value) {
        return value instanceof LocalDateTime time
                ? time.format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS"))
                : value.toString();
    }

    private static String type(ModelTable.Column column) {
        return column.isLarge()
                ? "TEXT"
                : JDBCType.valueOf(column.type()).getName() + (code(column) == 253 ? "(" + column.length() + ")" : "");
    }

    private static long code(ModelTable.Column column) {
        return switch (column.type()) {
            case Types.INTEGER -> 3;
            case Types.DECIMAL, Types.NUMERIC -> 246;
            case Types.DOUBLE -> 5;
            case Types.TIMESTAMP -> 12;
            case Types.CLOB -> 252;
            default -> 253;
        };
    }
}
