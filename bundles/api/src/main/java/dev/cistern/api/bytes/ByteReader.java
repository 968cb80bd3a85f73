package dev.cistern.api.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/**
 * Reads a range of a byte array. Reading past the range throws {@link IndexOutOfBoundsException}, so a corrupt length
 * never exposes adjacent bytes or causes a huge allocation. Not thread-safe.
 */
public final class ByteReader {
    private byte[] data;
    private int position;
    private int limit;

    public ByteReader() {
        this(new byte[0]);
    }

    public ByteReader(byte[] data) {
        this(data, 0, data.length);
    }

    public ByteReader(byte[] data, int offset, int length) {
        this.data = data;
        reset(data, offset, length);
    }

    /** Points this reader at another range, and returns this reader. */
    public ByteReader reset(byte[] source, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, source.length);
        data = source;
        position = offset;
        limit = offset + length;
        return this;
    }

    public byte[] array() {
        return data;
    }

    /** Returns the index in {@link #array()} of the next byte. */
    public int position() {
        return position;
    }

    public int remaining() {
        return limit - position;
    }

    public boolean hasRemaining() {
        return position < limit;
    }

    /** Skips bytes, and returns the index in {@link #array()} of the first skipped byte. */
    public int skip(int count) {
        if (count < 0 || count > limit - position) {
            throw new IndexOutOfBoundsException("Cannot read " + count + " bytes: only " + remaining() + " remain");
        }
        int start = position;
        position += count;
        return start;
    }

    /** Consumes the next bytes, and returns a reader over them that shares this reader's array. */
    public ByteReader slice(int count) {
        return new ByteReader(data, skip(count), count);
    }

    /** Returns whether the next byte is the given ASCII character, without consuming it. */
    public boolean isAt(char expected) {
        return position < limit && data[position] == expected;
    }

    /** Consumes the next byte if it is the given ASCII character, and returns whether it was. */
    public boolean take(char expected) {
        boolean found = isAt(expected);
        position += found ? 1 : 0;
        return found;
    }

    /** Consumes the next bytes if they equal the given bytes, and returns whether they did. */
    public boolean take(byte[] expected) {
        boolean found = expected.length <= remaining()
                && Arrays.equals(data, position, position + expected.length, expected, 0, expected.length);
        position += found ? expected.length : 0;
        return found;
    }

    /** Reads one unsigned byte. */
    public int u8() {
        return data[skip(1)] & 0xFF;
    }

    /** Reads an unsigned number of up to eight bytes, least significant byte first. */
    public long littleEndian(int count) {
        int start = skip(count);
        long value = 0;
        for (int i = count - 1; i >= 0; i--) {
            value = value << 8 | (data[start + i] & 0xFF);
        }
        return value;
    }

    /** Reads a two's complement number of up to eight bytes, least significant byte first. */
    public long signedLittleEndian(int count) {
        int unused = 64 - 8 * count;
        return littleEndian(count) << unused >> unused;
    }

    /** Reads an unsigned number of up to eight bytes, most significant byte first. */
    public long bigEndian(int count) {
        int start = skip(count);
        long value = 0;
        for (int i = 0; i < count; i++) {
            value = value << 8 | (data[start + i] & 0xFF);
        }
        return value;
    }

    /** Reads what {@link ByteWriter#putVarLong} wrote. */
    public long varLong() {
        long value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            int octet = u8();
            value |= (long) (octet & 0x7F) << shift;
            if (octet < 0x80) {
                return value;
            }
        }
        throw new IndexOutOfBoundsException("A varint is longer than 64 bits");
    }

    public int varInt() {
        return Math.toIntExact(varLong());
    }

    /** Reads what {@link ByteWriter#putSignedVarLong} wrote. */
    public long signedVarLong() {
        long zigzag = varLong();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    public byte[] bytes(int count) {
        int start = skip(count);
        return Arrays.copyOfRange(data, start, start + count);
    }

    /** Reads what {@link ByteWriter#putSized} wrote. */
    public byte[] sized() {
        return bytes(varInt());
    }

    public String utf8(int count) {
        return new String(data, skip(count), count, UTF_8);
    }

    /** Reads what {@link ByteWriter#putString} wrote. */
    public String string() {
        return utf8(varInt());
    }
}
