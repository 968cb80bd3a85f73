package dev.cistern.mysql.sql;

import dev.cistern.api.bytes.ByteReader;
import java.util.HexFormat;

/** The id of an XA transaction. Its two parts are in lower-case hex. */
public record Xid(String global, String branch, long format) {
    /** Reads an XA prepare event's body after its first byte. */
    public static Xid read(ByteReader in) {
        long format = in.littleEndian(4);
        int globalBytes = (int) in.littleEndian(4);
        int branchBytes = (int) in.littleEndian(4);
        HexFormat hex = HexFormat.of();
        return new Xid(hex.formatHex(in.bytes(globalBytes)), hex.formatHex(in.bytes(branchBytes)), format);
    }

    /** As {@code XA COMMIT} takes it. */
    @Override
    public String toString() {
        return "X'" + global + "',X'" + branch + "'," + format;
    }
}
