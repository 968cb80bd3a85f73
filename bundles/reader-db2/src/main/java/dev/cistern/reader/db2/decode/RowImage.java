package dev.cistern.reader.db2.decode;

import dev.cistern.api.bytes.ByteReader;
import java.util.Objects;

/** A row's image: a head of eight bytes, a fixed section, and the data of variable length. */
public final class RowImage {
    private static final int HEAD = 8;
    private static final int POINTER = 0x02;
    private static final int OVERFLOW = 0x04;
    private static final int PLAIN = 0x01;
    private static final int VALUE_COMPRESSION = 0x02;

    private final byte[] data;
    private final int start;
    private final int length;

    private RowImage(ByteReader bytes) {
        data = bytes.array();
        start = bytes.position();
        length = bytes.remaining();
    }

    public static RowImage of(ByteReader bytes) {
        return new RowImage(bytes);
    }

    /** Whether it is a row that outgrew its page and lies elsewhere. */
    public boolean isOverflow() {
        return length > 0 && (data[start] & OVERFLOW) != 0;
    }

    /** Whether it stands in the place of such a row. */
    public boolean isPointer() {
        return length > 0 && (data[start] & (POINTER | OVERFLOW)) == POINTER;
    }

    /** Whether it is one of Db2's own records, which it keeps among a table's rows. */
    public boolean isInternal() {
        return length > 4 && !isPointer() && (data[start + 4] & (PLAIN | VALUE_COMPRESSION)) == 0;
    }

    boolean compressesValues() {
        return length > 4 && (data[start + 4] & VALUE_COMPRESSION) != 0;
    }

    /** The length of its fixed section; -1 if it has not even a head. */
    int fixedLength() {
        return length < HEAD ? -1 : (int) at(-2, 2).littleEndian(2);
    }

    /** A part of it, by an offset from the start of the fixed section. */
    ByteReader at(int offset, int count) {
        Objects.checkFromIndexSize(HEAD + offset, count, length);
        return new ByteReader(data, start + HEAD + offset, count);
    }
}
