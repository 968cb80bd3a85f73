package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;

/**
 * A column as every table map describes it.
 *
 * @param size the most bytes of a CHAR or VARCHAR; the bytes of an ENUM, of a SET or of a large value's length; the
 *     digits of a DECIMAL; the bits of a BIT
 * @param scale the digits after the point of a DECIMAL or of seconds
 */
public record WireColumn(WireType type, int size, int scale, boolean nullable) {
    static WireColumn read(WireType logged, ByteReader metadata, boolean nullable) {
        int first = logged.metadataBytes() > 0 ? metadata.u8() : 0;
        int second = logged.metadataBytes() > 1 ? metadata.u8() : 0;
        return switch (logged) {
            // CHAR, ENUM and SET share a code. The real one is here, with two inverted bits of a long CHAR's size.
            case CHAR, ENUM, SET ->
                new WireColumn(WireType.of(first | 0x30), ((first & 0x30) ^ 0x30) << 4 | second, 0, nullable);
            case VARCHAR -> new WireColumn(logged, second << 8 | first, 0, nullable);
            case BIT -> new WireColumn(logged, second * 8 + first, 0, nullable);
            case DECIMAL -> new WireColumn(logged, first, second, nullable);
            case TIME, DATETIME, TIMESTAMP -> new WireColumn(logged, 0, first, nullable);
            default -> new WireColumn(logged, first, 0, nullable);
        };
    }
}
