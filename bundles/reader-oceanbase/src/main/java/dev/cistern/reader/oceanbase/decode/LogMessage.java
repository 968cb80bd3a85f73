package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A read-only view of one log message of format version 3, which any thread may read. Every access is bounds-checked,
 * and fails with {@link #malformed}.
 *
 * <p>Numbers are little-endian. The header has these fields, and the references that {@link MessagePart} lists:
 *
 * <pre>
 * offset  bytes
 *      4      4  size of the message, without its first 8 bytes
 *     17      1  version
 *     19      1  type
 *     21      4  category
 *     32      1  sub-version
 *     33      8  commit time, in seconds
 *     73   8, 8  checkpoint, in seconds and microseconds
 * </pre>
 *
 * <p>A reference is the offset of an item from byte 12, or -1 if the part is absent. An item is a tag (1 byte), a count
 * (4) and a body. The body of a string array is count + 1 offsets of 4 bytes, followed by the strings.
 */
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
    /** The next eight tags are arrays of numbers of 1, 2, 4 and 8 bytes, each first signed and then unsigned. */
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

    /** Reads the next message, and verifies its version and, if it has one, its checksum. */
    public static LogMessage read(ByteReader in) {
        LogMessage rest = new LogMessage(in.array(), in.position(), in.remaining());
        long size = rest.unsigned(4, 4) + 8;
        if (size < MIN_MESSAGE_BYTES || size > in.remaining()) {
            throw malformed("A message of " + size + " bytes does not fit its packet");
        }
        LogMessage message = new LogMessage(in.array(), in.skip((int) size), (int) size);
        long version = message.unsigned(17, 1);
        if (version != VERSION) {
            throw CisternException.fatal(
                    "A message has the unsupported format version " + version,
                    "Use a version of oblogproxy that writes version " + VERSION);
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

    /**
     * The error for bytes that violate the protocol. It is transient, because the proxy encodes the messages afresh for
     * each connection.
     */
    public static CisternException malformed(String reason) {
        return CisternException.retry(
                reason, "Cistern reads again from its position; if this persists, report it with the proxy's version");
    }

    public int type() {
        return data[start + 19] & 0xFF;
    }

    /** Returns 0 if the message has complete row images, and 2 if the old row was not logged. */
    public int category() {
        return (int) unsigned(21, 4);
    }

    /** Whether the message's sub-version has a reference to the part. */
    public boolean has(MessagePart part) {
        return (data[start + 32] & 0xFF) >= part.sinceSubVersion;
    }

    public long commitMicros() {
        return unsigned(33, 8) * MICROS_PER_SECOND + tailField(4);
    }

    /** The time before which the proxy has sent every committed transaction. */
    public long checkpointMicros() {
        return unsigned(73, 8) * MICROS_PER_SECOND + unsigned(81, 8);
    }

    /** The id of the transaction for a BEGIN, or of the statement for DDL; empty if there is none. */
    public String id() {
        List<String> ids = texts(MessagePart.IDS);
        return ids.size() < 2 ? "" : ids.get(1);
    }

    /** The database's name without the {@code tenant.} prefix; empty if the message names only the tenant. */
    public String database() {
        String qualifiedName = text(MessagePart.DATABASE);
        return qualifiedName.indexOf('.') < 0 ? "" : qualifiedName.substring(qualifiedName.indexOf('.') + 1);
    }

    /** Reads a part that is a string; empty if the part is absent. */
    public String text(MessagePart part) {
        Item item = item(part);
        if (item == null || item.tag == TAG_NULL_STRING) {
            return "";
        }
        require(item.tag == TAG_STRING, part);
        return slice(item.bodyOffset, Math.max(0, item.count - 1)).utf8(Math.max(0, item.count - 1));
    }

    /** Reads a part that is an array of numbers; empty if the part is absent. */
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

    /** Reads an array of strings as bytes, with null for SQL NULL; empty if the part is absent. */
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
            // Every string ends in a NUL byte, so only SQL NULL has a length of 0.
            values[i] = to == from ? null : slice(base + from, to - from - 1);
            from = to;
        }
        return values;
    }

    /** Reads an array of strings as UTF-8 text, with the empty string for SQL NULL. */
    public List<String> texts(MessagePart part) {
        return Stream.of(values(part))
                .map(value -> value == null ? "" : value.utf8(value.remaining()))
                .toList();
    }

    /** Appends a part's raw bytes, so that the parts of two messages can be compared without decoding them. */
    public void copy(MessagePart part, ByteWriter out) {
        Item item = item(part);
        out.putVarLong(item == null ? 0 : item.count);
        if (item == null || item.count == 0 || item.tag == TAG_NULL_STRING) {
            return;
        }
        long size = switch (item.tag) {
            case TAG_STRING -> item.count;
            case TAG_STRING_ARRAY -> 4 * (item.count + 1L) + unsigned(item.bodyOffset + 4L * item.count, 4);
            default -> (long) item.count * width(item, part);
        };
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
        long count = tag == TAG_NULL_STRING ? 0 : unsigned(ITEMS_START + reference + 1, 4);
        require(count <= length, part);
        return new Item(tag, (int) count, (int) (ITEMS_START + reference + 5));
    }

    /**
     * Reads a field of the tail, which holds the cluster id, the commit time's microseconds and the checksum, 4 bytes
     * each.
     */
    private long tailField(int offset) {
        Item item = item(MessagePart.TAIL);
        return item == null || item.count < offset + 4 ? 0 : unsigned(item.bodyOffset + (long) offset, 4);
    }

    private static int width(Item item, MessagePart part) {
        require(item.tag > TAG_NUMBER_ARRAY && item.tag <= TAG_NUMBER_ARRAY + 8, part);
        return 1 << ((item.tag - TAG_NUMBER_ARRAY - 1) / 2);
    }

    private long unsigned(long offset, int bytes) {
        return slice(offset, bytes).littleEndian(bytes);
    }

    private ByteReader slice(long offset, long count) {
        if (offset < 0 || count < 0 || offset + count > length) {
            throw malformed("A part of a message lies outside it");
        }
        return new ByteReader(data, start + (int) offset, (int) count);
    }

    private static void require(boolean condition, MessagePart part) {
        if (!condition) {
            throw malformed("The part " + part + " of a message has an unexpected type or size");
        }
    }
}
