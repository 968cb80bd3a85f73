package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A view of one log message of version 3. Any thread may read it; a part that does not fit is a failure with a remedy. */
public final class LogMessage {
    public static final int INSERT = 0;
    public static final int UPDATE = 1;
    public static final int DELETE = 2;
    public static final int HEARTBEAT = 4;
    public static final int BEGIN = 6;
    public static final int COMMIT = 7;
    public static final int DDL = 8;
    public static final int PUT = 12;

    private static final int VERSION = 3;
    private static final int MIN_MESSAGE_BYTES = 121;
    private static final int ITEMS_START = 12;
    private static final int TAG_STRING = 0x0B;
    private static final int TAG_NULL_STRING = 0x2B;
    private static final int TAG_STRING_ARRAY = 0x1B;
    private static final int TAG_NUMBER_ARRAY = 0x10;
    private static final long MICROS_PER_SECOND = 1_000_000;

    private final byte[] data;
    private final int start;
    private final int length;

    private LogMessage(byte[] data, int start, int length) {
        this.data = data;
        this.start = start;
        this.length = length;
    }

    /** Takes the next one, and checks its version and any checksum. */
    public static LogMessage read(ByteReader in) {
        long size = new LogMessage(in.array(), in.position(), in.remaining())
                        .slice(4, 4)
                        .littleEndian(4)
                + 8;
        if (size < MIN_MESSAGE_BYTES || size > in.remaining()) {
            throw malformed("A message of " + size + " bytes does not fit its packet");
        }
        LogMessage message = new LogMessage(in.array(), in.skip((int) size), (int) size);
        if (message.slice(17, 1).u8() != VERSION) {
            throw CisternException.fatal(
                    "A message is of version " + message.slice(17, 1).u8(),
                    "Use a release of oblogproxy that writes version " + VERSION);
        }
        long expectedChecksum = message.tailField(8);
        if (expectedChecksum != 0) {
            CRC32 checksum = new CRC32();
            checksum.update(message.data, message.start, message.length - 4);
            if (checksum.getValue() != expectedChecksum) {
                throw malformed("A message fails its checksum");
            }
        }
        return message;
    }

    /** For bytes that are not as the protocol says. The proxy makes them anew for each connection. */
    public static CisternException malformed(String reason) {
        return CisternException.retry(
                reason, "Cistern reads again from its position; if this lasts, report it with the proxy's release");
    }

    public int type() {
        return data[start + 19] & 0xFF;
    }

    /** 0 for whole images, and 2 if the old row was not logged. */
    public int category() {
        return (int) slice(21, 4).littleEndian(4);
    }

    public boolean has(MessagePart part) {
        return (data[start + 32] & 0xFF) >= part.sinceSubVersion;
    }

    public long commitMicros() {
        return slice(33, 8).littleEndian(8) * MICROS_PER_SECOND + tailField(4);
    }

    /** All that committed before this time has been sent. */
    public long checkpointMicros() {
        return slice(73, 8).littleEndian(8) * MICROS_PER_SECOND + slice(81, 8).littleEndian(8);
    }

    /** Of the transaction on a BEGIN, and of the statement on DDL; empty if there is none. */
    public String id() {
        List<String> ids = texts(MessagePart.IDS);
        return ids.size() < 2 ? "" : ids.get(1);
    }

    /** Without the tenant's name before it; empty if only that is given. */
    public String database() {
        String qualifiedName = text(MessagePart.DATABASE);
        return qualifiedName.indexOf('.') < 0 ? "" : qualifiedName.substring(qualifiedName.indexOf('.') + 1);
    }

    /** A string; empty if it is absent. */
    public String text(MessagePart part) {
        Item item = item(part);
        if (item == null || item.tag == TAG_NULL_STRING) {
            return "";
        }
        require(item.tag == TAG_STRING, part);
        return slice(item.bodyOffset, Math.max(0, item.count - 1)).utf8(Math.max(0, item.count - 1));
    }

    /** An array of numbers; empty if it is absent. */
    public long[] numbers(MessagePart part) {
        Item item = item(part);
        if (item == null || item.count == 0) {
            return new long[0];
        }
        int width = width(item, part);
        ByteReader in = slice(item.bodyOffset, (long) item.count * width);
        long[] numbers = new long[item.count];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = item.tag % 2 == 1 ? in.signedLittleEndian(width) : in.littleEndian(width);
        }
        return numbers;
    }

    /** An array of strings as bytes, with null for SQL NULL; empty if it is absent. */
    public @Nullable ByteReader[] values(MessagePart part) {
        Item item = item(part);
        if (item == null || item.count == 0) {
            return new ByteReader[0];
        }
        require(item.tag == TAG_STRING_ARRAY, part);
        ByteReader offsets = slice(item.bodyOffset, 4 * (item.count + 1L));
        long base = item.bodyOffset + (long) offsets.remaining();
        @Nullable ByteReader[] values = new ByteReader[item.count];
        long from = offsets.littleEndian(4);
        for (int i = 0; i < values.length; i++) {
            long to = offsets.littleEndian(4);
            // Each ends in a NUL, so only SQL NULL has no length.
            values[i] = to == from ? null : slice(base + from, to - from - 1);
            from = to;
        }
        return values;
    }

    /** An array of strings as text, in which a null is empty. */
    public List<String> texts(MessagePart part) {
        return Stream.of(values(part))
                .map(value -> value == null ? "" : value.utf8(value.remaining()))
                .toList();
    }

    /** Appends a part's bytes, by which two messages can be compared without being decoded. */
    public void copy(MessagePart part, ByteWriter out) {
        Item item = item(part);
        out.putVarLong(item == null ? 0 : item.count);
        if (item == null || item.count == 0 || item.tag == TAG_NULL_STRING) {
            return;
        }
        long size = item.tag == TAG_STRING
                ? item.count
                : item.tag == TAG_STRING_ARRAY
                        ? 4 * (item.count + 1L)
                                + slice(item.bodyOffset + 4L * item.count, 4).littleEndian(4)
                        : (long) item.count * width(item, part);
        ByteReader bytes = slice(item.bodyOffset, size);
        out.put(item.tag).put(data, bytes.position(), bytes.remaining());
    }

    private record Item(int tag, int count, int bodyOffset) {}

    private @Nullable Item item(MessagePart part) {
        long reference = has(part) ? slice(part.offset, 4).signedLittleEndian(4) : -1;
        if (reference == -1) {
            return null;
        }
        int tag = slice(ITEMS_START + reference, 1).u8();
        long count = tag == TAG_NULL_STRING
                ? 0
                : slice(ITEMS_START + reference + 1, 4).littleEndian(4);
        require(count <= length, part);
        return new Item(tag, (int) count, (int) (ITEMS_START + reference + 5));
    }

    /** The tail holds the cluster's id, the commit's microseconds and the checksum. */
    private long tailField(int offset) {
        Item item = item(MessagePart.TAIL);
        return item == null || item.count < offset + 4
                ? 0
                : slice(item.bodyOffset + (long) offset, 4).littleEndian(4);
    }

    private static int width(Item item, MessagePart part) {
        require(item.tag > TAG_NUMBER_ARRAY && item.tag <= TAG_NUMBER_ARRAY + 8, part);
        return 1 << ((item.tag - TAG_NUMBER_ARRAY - 1) / 2);
    }

    private ByteReader slice(long offset, long count) {
        if (offset < 0 || count < 0 || offset + count > length) {
            throw malformed("A part of a message lies outside it");
        }
        return new ByteReader(data, start + (int) offset, (int) count);
    }

    private static void require(boolean condition, MessagePart part) {
        if (!condition) {
            throw malformed("The part " + part + " of a message is not of its kind");
        }
    }
}
