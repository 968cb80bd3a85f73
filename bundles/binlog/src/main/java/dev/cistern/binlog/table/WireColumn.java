package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.mysql.sql.WireType;

/**
 * A column as every table map describes it, without optional metadata.
 *
 * @param size for CHAR and VARCHAR the maximum bytes; for ENUM and SET the bytes of a value; for BLOB, JSON and similar
 *     types the bytes of the length prefix; for DECIMAL the digits; for BIT the bits
 * @param scale the fractional digits of a DECIMAL or of a temporal type
 * @param compressed whether this is a MariaDB COMPRESSED column, whose values start with a compression header
 */
public record WireColumn(WireType type, int size, int scale, boolean nullable, boolean compressed) {
    private static final int COMPRESSED_BLOB = 140;
    private static final int COMPRESSED_VARCHAR = 141;

    static WireColumn read(int code, ByteReader metadata, boolean nullable) {
        boolean compressed = code == COMPRESSED_BLOB || code == COMPRESSED_VARCHAR;
        WireType logged = !compressed ? WireType.of(code) : code == COMPRESSED_BLOB ? WireType.BLOB : WireType.VARCHAR;
        int first = logged.metadataBytes() > 0 ? metadata.u8() : 0;
        int second = logged.metadataBytes() > 1 ? metadata.u8() : 0;
        // CHAR, ENUM and SET share one type code. The first metadata byte holds the real code, combined with the two
        // inverted high bits of a long CHAR's size.
        boolean sharesTypeCode = logged == WireType.CHAR || logged.hasLabels();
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
        return new WireColumn(sharesTypeCode ? WireType.of(first | 0x30) : logged, size, scale, nullable, compressed);
    }
}
