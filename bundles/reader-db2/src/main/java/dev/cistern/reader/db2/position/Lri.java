package dev.cistern.reader.db2.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.decode.Db2LogRecord;

/** A log record identifier of type 1: the log flush sequence and the log sequence number. */
public record Lri(long part1, long part2) implements Comparable<Lri> {
    public static final Lri NONE = new Lri(0, 0);

    /** The form of its text. */
    public static final String FORM = "\\p{XDigit}{1,16}\\.\\p{XDigit}{1,16}";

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
            throw Db2LogRecord.malformed("A position is of type " + type);
        }
        return new Lri(in.littleEndian(8), in.littleEndian(8));
    }

    /** The least value above this one. It is for comparing: Db2 takes only positions that it gave. */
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
