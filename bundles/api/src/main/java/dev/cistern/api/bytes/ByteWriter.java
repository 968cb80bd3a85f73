package dev.cistern.api.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;

/** A byte buffer that grows as needed. Not thread-safe. */
public final class ByteWriter {
    private static final int MAX_SIZE = Integer.MAX_VALUE - 16;
    /** Each store and each table has several writers, so the capacity that one keeps between uses must be small. */
    private static final int MAX_KEPT_CAPACITY = 256 << 10;

    private static final int MAX_DOUBLED_CAPACITY = 1 << 20;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private byte[] data;
    private int size;

    public ByteWriter() {
        this(256);
    }

    public ByteWriter(int capacity) {
        data = new byte[capacity];
    }

    /** Returns the backing array, which is valid until the next write. */
    public byte[] array() {
        return data;
    }

    public int size() {
        return size;
    }

    /** Empties the buffer, and frees the backing array if a large value made it grow. */
    public ByteWriter clear() {
        size = 0;
        if (data.length > MAX_KEPT_CAPACITY) {
            data = new byte[1024];
        }
        return this;
    }

    /** Discards everything that was written after the buffer had the given size. */
    public void truncate(int previousSize) {
        size = Objects.checkIndex(previousSize, size + 1);
    }

    public ByteWriter put(int octet) {
        ensureCapacity(1);
        data[size++] = (byte) octet;
        return this;
    }

    public ByteWriter put(byte[] source) {
        return put(source, 0, source.length);
    }

    public ByteWriter put(byte[] source, int offset, int length) {
        ensureCapacity(length);
        System.arraycopy(source, offset, data, size, length);
        size += length;
        return this;
    }

    public ByteWriter put(ByteWriter source) {
        return put(source.data, 0, source.size);
    }

    public ByteWriter putUtf8(String text) {
        return put(text.getBytes(UTF_8));
    }

    /** Writes the low {@code count} bytes of a number, least significant first. */
    public ByteWriter putLittleEndian(long value, int count) {
        ensureCapacity(count);
        for (int i = 0; i < count; i++) {
            data[size++] = (byte) (value >>> (8 * i));
        }
        return this;
    }

    /** Writes an unsigned varint: groups of seven bits, least significant first, with the top bit meaning "more". */
    public ByteWriter putVarLong(long value) {
        ensureCapacity(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            data[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        data[size++] = (byte) rest;
        return this;
    }

    /** Writes a zigzag varint, which is short for numbers of either sign that are near zero. */
    public ByteWriter putSignedVarLong(long value) {
        return putVarLong((value << 1) ^ (value >> 63));
    }

    /** Writes a varint length followed by the bytes. */
    public ByteWriter putSized(byte[] source, int offset, int length) {
        return putVarLong(length).put(source, offset, length);
    }

    public ByteWriter putSized(byte[] source) {
        return putSized(source, 0, source.length);
    }

    /** Writes a varint length followed by the text as UTF-8. */
    public ByteWriter putString(String text) {
        return putSized(text.getBytes(UTF_8));
    }

    /** Writes a number as decimal digits. */
    public ByteWriter putDecimal(long value) {
        if (value == Long.MIN_VALUE) {
            return putUtf8(Long.toString(value));
        }
        return value < 0 ? put('-').putDigits(-value, 1) : putDigits(value, 1);
    }

    /** Writes a non-negative number as decimal digits, padded with leading zeros to at least {@code width}. */
    public ByteWriter putDigits(long value, int width) {
        // The bit length times log10(2), which is about 1233 / 4096, is the digit count or one less.
        int estimate = ((64 - Long.numberOfLeadingZeros(value)) * 1233) >> 12;
        int count = Math.max(Math.max(width, 1), value < POWERS_OF_TEN[estimate] ? estimate : estimate + 1);
        ensureCapacity(count);
        long rest = value;
        int at = size + count;
        for (; at - size >= 2; rest /= 100) {
            at -= 2;
            setPair(at, (int) (rest % 100));
        }
        if (at > size) {
            data[size] = (byte) ('0' + rest);
        }
        size += count;
        return this;
    }

    /** Writes an ASCII separator followed by a number below 100 as two digits. */
    public ByteWriter putPair(char separator, int value) {
        ensureCapacity(3);
        data[size] = (byte) separator;
        setPair(size + 1, value);
        size += 3;
        return this;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(data, size);
    }

    /** Returns the contents decoded as UTF-8. */
    @Override
    public String toString() {
        return new String(data, 0, size, UTF_8);
    }

    private void setPair(int at, int value) {
        data[at] = (byte) ('0' + value / 10);
        data[at + 1] = (byte) ('0' + value % 10);
    }

    private void ensureCapacity(int more) {
        if (more > data.length - size) {
            grow((long) size + more);
        }
    }

    private void grow(long needed) {
        if (needed > MAX_SIZE) {
            throw CisternException.fatal("A record exceeds 2 GB", "Leave its largest column out with exclude.columns");
        }
        // A large buffer grows by a quarter. Doubling it for the few bytes that usually follow a huge value would need
        // three times that value's size during the copy.
        long preferredCapacity = data.length < MAX_DOUBLED_CAPACITY ? data.length * 2L : data.length + data.length / 4L;
        data = Arrays.copyOf(data, (int) Math.min(MAX_SIZE, Math.max(needed + 64 + needed / 64, preferredCapacity)));
    }
}
