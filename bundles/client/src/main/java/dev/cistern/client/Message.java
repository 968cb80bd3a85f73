package dev.cistern.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** One line of a format. A record has any number of them, such as a delete and its tombstone. */
public final class Message {
    private static final byte[] OFFSET_PREFIX = "{\"offset\":".getBytes(UTF_8);

    private final long offset;
    private final int index;
    private final byte[] json;

    Message(long offset, int index, byte[] json) {
        this.offset = offset;
        this.index = index;
        this.json = json;
    }

    /** Reads a line's offset without parsing the rest, since every format has it first. Returns -1 for a control line. */
    static long offsetOf(byte[] line) {
        if (Arrays.mismatch(line, OFFSET_PREFIX) != OFFSET_PREFIX.length) {
            return -1;
        }
        long offset = 0;
        for (int at = OFFSET_PREFIX.length; at < line.length && Character.isDigit(line[at]); at++) {
            offset = offset * 10 + line[at] - '0';
        }
        return offset;
    }

    /** The offset of the record that the line belongs to. */
    public long offset() {
        return offset;
    }

    /** The line's number among those of its record, from 0. It is always 0 for a kept row. */
    public int index() {
        return index;
    }

    /** The line as UTF-8, for your own JSON parser. The array is not shared. */
    public byte[] json() {
        return json;
    }

    @Override
    public String toString() {
        return new String(json, UTF_8);
    }
}
