package dev.cistern.mysql.sql;

import dev.cistern.api.bytes.ByteReader;
import java.util.HexFormat;

/** The id of an XA transaction. The global id and the branch qualifier are in lower-case hex. */
public record Xid(String global, String branch, long format) {
    /** Reads the XID from an XA prepare event, whose first byte has already been consumed. */
    public static Xid read(ByteReader in) {
        long format = in.littleEndian(4);
        int globalBytes = (int) in.littleEndian(4);
        int branchBytes = (int) in.littleEndian(4);
        HexFormat hex = HexFormat.of();
        return new Xid(hex.formatHex(in.bytes(globalBytes)), hex.formatHex(in.bytes(branchBytes)), format);
    }

    /** Formats the id as the argument of {@code XA COMMIT}. */
    @Override
    public String toString() {
        return "X'" + global + "',X'" + branch + "'," + format;
    }
}
