package dev.cistern.binlog.gtid;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.CorruptEventException;
import java.util.UUID;

/** The encoding that MySQL uses for tagged GTIDs. */
final class TaggedGtidEncoding {
    private TaggedGtidEncoding() {}

    /** The low one-bits of a number's first byte count its further bytes. */
    static long unsigned(ByteReader in) {
        int first = in.u8();
        int further = Integer.numberOfTrailingZeros(~first);
        return further == 8 ? in.littleEndian(8) : in.littleEndian(further) << (7 - further) | first >> (further + 1);
    }

    /** Steps over the number of a field that must come next. */
    static ByteReader field(ByteReader in, int number) {
        if (unsigned(in) != number) {
            throw CorruptEventException.of("its GTID lacks field " + number);
        }
        return in;
    }

    /** Reads a tag, which may be empty, and joins it to its UUID. */
    static String tagged(UUID uuid, ByteReader in) {
        String tag = in.utf8(Math.toIntExact(unsigned(in)));
        if (!tag.isEmpty() && !MySqlGtidSet.TAG.matcher(tag).matches()) {
            throw CorruptEventException.of("a GTID's tag is not valid");
        }
        return tag.isEmpty() ? uuid.toString() : uuid + ":" + tag;
    }
}
