package dev.cistern.itests.db2;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.itests.history.ModelTable;
import java.math.BigDecimal;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;

/** Encodes rows as Db2 stores them. */
final class Db2RowImages {
    static final int ROW = 0x10;
    static final int OVERFLOW = 0xC4;

    private static final int MAX_INLINE_CHARS = 2000;

    private Db2RowImages() {}

    static String type(ModelTable.Column column) {
        return switch (column.type()) {
            case Types.INTEGER -> "INTEGER";
            case Types.DECIMAL, Types.NUMERIC -> "DECIMAL";
            case Types.VARCHAR -> "VARCHAR";
            case Types.DOUBLE -> "KILOS";
            case Types.TIMESTAMP -> "TIMESTAMP";
            case Types.VARBINARY -> "VARBINARY";
            default -> "CLOB";
        };
    }

    static boolean isOutOfRow(ModelTable.Column column, Object value) {
        return column.isLarge() && value instanceof String text && text.length() > MAX_INLINE_CHARS;
    }

    static byte[] pointer() {
        return new ByteWriter()
                .put(0x42)
                .put(0)
                .putLittleEndian(12, 2)
                .put(new byte[8])
                .toByteArray();
    }

    /**
     * Encodes the first {@code count} columns of a row. Every column but the key is nullable, and has a null indicator.
     */
    static byte[] of(ModelTable table, List<Object> row, int count, int outerType) {
        int fixedLength = table.columns().stream()
                        .limit(count)
                        .mapToInt(column -> width(column) + 1)
                        .sum()
                - 1;
        ByteWriter fixed = new ByteWriter();
        ByteWriter variable = new ByteWriter();
        for (int i = 0; i < count; i++) {
            ModelTable.Column column = table.columns().get(i);
            Object value = row.get(i);
            if (value == null) {
                fixed.put(new byte[width(column)]);
            } else if (value instanceof Integer number) {
                fixed.putLittleEndian(number, 4);
            } else if (value instanceof Double number) {
                fixed.putLittleEndian(Double.doubleToLongBits(number), 8);
            } else if (value instanceof BigDecimal number) {
                String digits = ("%0" + (2 * width(column) - 1) + "d")
                        .formatted(
                                number.setScale(column.scale()).unscaledValue().abs());
                fixed.put(HexFormat.of().parseHex(digits + (number.signum() < 0 ? "D" : "C")));
            } else if (value instanceof LocalDateTime time) {
                fixed.put(HexFormat.of().parseHex(time.format(DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSSSSS"))));
            } else {
                int start = variable.size();
                byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
                if (isOutOfRow(column, value)) {
                    variable.put(0x49).put(new byte[59]);
                } else {
                    variable.putLittleEndian(0x69, column.isLarge() ? 4 : 0).put(bytes);
                }
                fixed.putLittleEndian(fixedLength + start, 2).putLittleEndian(variable.size() - start, 2);
            }
            fixed.putLittleEndian(value == null ? 1 : 0, i == 0 ? 0 : 1);
        }
        ByteWriter image = new ByteWriter().put(outerType).put(0).putLittleEndian(8 + fixedLength + variable.size(), 2);
        return image.put(0x81)
                .put(0)
                .putLittleEndian(fixedLength, 2)
                .put(fixed)
                .put(variable)
                .toByteArray();
    }

    private static int width(ModelTable.Column column) {
        return switch (type(column)) {
            case "DECIMAL" -> column.length() / 2 + 1;
            case "KILOS" -> 8;
            case "TIMESTAMP" -> 10;
            default -> 4;
        };
    }
}
