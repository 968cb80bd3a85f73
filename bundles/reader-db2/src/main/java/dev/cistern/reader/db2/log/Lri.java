package dev.cistern.reader.db2.log;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;

/**
 * A log record identifier (LRI) of type 1. The parts are named as in IBM's db2LRI, and are unsigned.
 *
 * @param part1 the log flush sequence (LFS)
 * @param part2 the log sequence number (LSN)
 */
public record Lri(long part1, long part2) implements Comparable<Lri> {
    public static final Lri NONE = new Lri(0, 0);

    /** A regular expression for the text of an LRI: both parts in hex, joined by a dot. */
    public static final String TEXT_PATTERN = "\\p{XDigit}{1,16}\\.\\p{XDigit}{1,16}";

    public static Lri parse(String text) {
        int dot = text.indexOf('.');
        return new Lri(
                Long.parseUnsignedLong(text.substring(0, dot), 16),
                Long.parseUnsignedLong(text.substring(dot + 1), 16));
    }

    /** Reads a db2LRI. */
    public static Lri read(ByteReader in) {
        long type = in.littleEndian(8);
        if (type == 1L << 56) {
            throw CisternException.fatal(
                    "The server is big-endian, as on AIX or IBM Z", "Only little-endian servers can be read");
        }
        if (type != 1) {
            throw Db2LogRecord.malformed("An LRI has the unknown type " + type);
        }
        return new Lri(in.littleEndian(8), in.littleEndian(8));
    }

    /** The smallest greater LRI. Use it only in comparisons, since Db2 reads only from LRIs that it has returned. */
    public Lri justAfter() {
        return new Lri(part1, part2 + 1);
    }

    @Override
    public int compareTo(Lri other) {
        return part1 != other.part1
                ? Long.compareUnsigned(part1, other.part1)
                : Long.compareUnsigned(part2, other.part2);
    }

    @Override
    public String toString() {
        return Long.toHexString(part1) + "." + Long.toHexString(part2);
    }
}
