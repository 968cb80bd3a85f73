package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.mysql.sql.WireType;

/**
 * A column as every table map describes it.
 *
 * @param size the most bytes of a CHAR or VARCHAR; the bytes of an ENUM, of a SET or of a large value's length; the
 *     digits of a DECIMAL; the bits of a BIT
 * @param scale the digits after the point of a DECIMAL or of seconds
 * @param compressed whether its values start with a byte that says how MariaDB packed them
 */
public record WireColumn(WireType type, int size, int scale, boolean nullable, boolean compressed) {
    private static final int COMPRESSED_BLOB = 140;
    private static final int COMPRESSED_VARCHAR = 141;

    static WireColumn read(int code, ByteReader metadata, boolean nullable) {
        boolean compressed = code == COMPRESSED_BLOB || code == COMPRESSED_VARCHAR;
        WireType logged = !compressed ? WireType.of(code) : code == COMPRESSED_BLOB ? WireType.BLOB : WireType.VARCHAR;
        int first = logged.metadataBytes() > 0 ? metadata.u8() : 0;
        int second = logged.metadataBytes() > 1 ? metadata.u8() : 0;
        // CHAR, ENUM and SET share a code. The real one is here, with two inverted bits of a long CHAR's size.
        boolean shared = logged == WireType.CHAR || logged.hasLabels();
        int size = switch (logged) {
            case CHAR, ENUM, SET -> ((first & 0x30) ^ 0x30) << 4 | second;
            case VARCHAR -> second << 8 | first;
            case BIT -> second * 8 + first;
            case TIME, DATETIME, TIMESTAMP -> 0;
            default -> first;
        };
        int scale = switch (logged) {
            case DECIMAL -> second;
            case TIME, DATETIME, TIMESTAMP -> first;
            default -> 0;
        };
        return new WireColumn(shared ? WireType.of(first | 0x30) : logged, size, scale, nullable, compressed);
    }
}
