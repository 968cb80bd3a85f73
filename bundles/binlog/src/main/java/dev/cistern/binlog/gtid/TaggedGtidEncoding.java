package dev.cistern.binlog.gtid;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.CorruptEventException;
import java.util.UUID;

/** Reads the serialization format that MySQL uses for tagged GTIDs. */
final class TaggedGtidEncoding {
    private TaggedGtidEncoding() {}

    /**
     * Reads a variable-length integer. The number of trailing 1 bits in its first byte is the number of extra bytes.
     */
    static long readUnsigned(ByteReader in) {
        int first = in.u8();
        int extraBytes = Integer.numberOfTrailingZeros(~first);
        return extraBytes == 8
                ? in.littleEndian(8)
                : in.littleEndian(extraBytes) << (7 - extraBytes) | first >> (extraBytes + 1);
    }

    /** Consumes a field number, and fails if it is not the expected one. */
    static ByteReader expectField(ByteReader in, int number) {
        if (readUnsigned(in) != number) {
            throw CorruptEventException.of("its GTID lacks field " + number);
        }
        return in;
    }

    /** Reads a tag and returns {@code uuid:tag}, or only the UUID if the tag is empty. */
    static String readTaggedSource(UUID uuid, ByteReader in) {
        String tag = in.utf8(Math.toIntExact(readUnsigned(in)));
        if (!tag.isEmpty() && !MySqlGtidSet.TAG.matcher(tag).matches()) {
            throw CorruptEventException.of("a GTID's tag is not valid");
        }
        return tag.isEmpty() ? uuid.toString() : uuid + ":" + tag;
    }
}
