package dev.cistern.reader.db2.decode;

import dev.cistern.api.bytes.ByteReader;
import java.util.Objects;

/**
 * A raw row image: an eight-byte header, the fixed-length section, and the variable-length data.
 *
 * <pre>
 * recordType:1  (not read):1  length:2  innerRecordType:1  (not read):1  fixedLength:2
 * </pre>
 */
public final class RowImage {
    private static final int HEADER_BYTES = 8;
    private static final int POINTER = 0x02;
    private static final int OVERFLOW = 0x04;
    private static final int PLAIN = 0x01;
    private static final int VALUE_COMPRESSION = 0x02;

    private final byte[] data;
    private final int start;
    private final int length;

    public RowImage(ByteReader bytes) {
        data = bytes.array();
        start = bytes.position();
        length = bytes.remaining();
    }

    /** Whether this is an overflow record: a row that outgrew its page and was moved to another. */
    public boolean isOverflow() {
        return length > 0 && (data[start] & OVERFLOW) != 0;
    }

    /** Whether this is a pointer record, which stays at the original RID of an overflow record. */
    public boolean isPointer() {
        return length > 0 && (data[start] & (POINTER | OVERFLOW)) == POINTER;
    }

    /** Whether this is one of the internal records that Db2 keeps among a table's rows. */
    public boolean isInternal() {
        return length > 4 && !isPointer() && (data[start + 4] & (PLAIN | VALUE_COMPRESSION)) == 0;
    }

    boolean hasValueCompression() {
        return length > 4 && (data[start + 4] & VALUE_COMPRESSION) != 0;
    }

    /** The length of the fixed section in bytes, or -1 if the image is shorter than a header. */
    int fixedLength() {
        return length < HEADER_BYTES ? -1 : (int) slice(-2, 2).littleEndian(2);
    }

    /** Returns {@code count} bytes of the image. The offset counts from the start of the fixed section. */
    ByteReader slice(int offset, int count) {
        Objects.checkFromIndexSize(HEADER_BYTES + offset, count, length);
        return new ByteReader(data, start + HEADER_BYTES + offset, count);
    }
}
