package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A column as every row message describes it.
 *
 * @param code OceanBase's type code; {@link #NAMES} lists the known ones
 * @param length the maximum length or the precision; -1 if unknown
 * @param scale the digits after the point; -1 if unknown
 */
public record OceanBaseColumn(
        String name, int code, String charset, boolean signed, boolean nullable, long length, int scale) {
    private static final String BINARY = "binary";

    private static final Map<Integer, String> NAMES = Pattern.compile("(\\d+) ([^,]+)")
            .matcher("""
            0 decimal,1 tinyint,2 smallint,3 int,4 float,5 double,7 timestamp,8 bigint,9 mediumint,10 date,11 time,12 datetime,\
            13 year,14 date,15 varchar,16 bit,200 timestamp with time zone,201 timestamp with local time zone,202 timestamp,\
            203 raw,204 interval year to month,205 interval day to second,206 float,207 nvarchar2,208 nchar,209 urowid,210 blob,\
            211 clob,212 binary_float,213 binary_double,214 xmltype,245 json,246 decimal,247 enum,248 set,249 tinytext,\
            250 mediumtext,251 longtext,252 text,253 varchar,254 char,255 geometry""")
            .results()
            .collect(Collectors.toMap(type -> Integer.valueOf(type.group(1)), type -> type.group(2)));

    /** Reads the columns that a row message describes. */
    public static List<OceanBaseColumn> of(LogMessage message) {
        List<String> names = message.texts(MessagePart.NAMES);
        List<String> charsets = message.texts(MessagePart.CHARSETS);
        long[] types = message.numbers(MessagePart.TYPES);
        if (names.isEmpty() || types.length != names.size() || charsets.size() != names.size()) {
            throw LogMessage.malformed("A row does not describe each of its columns");
        }
        long[] signed = message.numbers(MessagePart.SIGNED);
        long[] notNull = message.numbers(MessagePart.NOT_NULL);
        long[] lengths = message.numbers(MessagePart.LENGTHS);
        long[] precisions = message.numbers(MessagePart.PRECISIONS);
        long[] scales = message.numbers(MessagePart.SCALES);
        return IntStream.range(0, types.length)
                .mapToObj(i -> new OceanBaseColumn(
                        names.get(i),
                        (int) types[i],
                        charsets.get(i),
                        valueAt(signed, i) != 0,
                        valueAt(notNull, i) != 1,
                        valueAt(lengths, i) > 0 ? valueAt(lengths, i) : valueAt(precisions, i),
                        (int) Math.max(-1, Math.min(Byte.MAX_VALUE, valueAt(scales, i)))))
                .toList();
    }

    /** Returns the lowest code that has a name, or -1 if none has. */
    public static int codeOf(String typeName) {
        return NAMES.entrySet().stream()
                .filter(type -> type.getValue().equals(typeName))
                .mapToInt(Map.Entry::getKey)
                .min()
                .orElse(-1);
    }

    /** Returns empty if the type code is unknown. */
    public Optional<LogicalType> logicalType() {
        return Optional.ofNullable(
                switch (code) {
                    case 1, 2, 3, 8, 9 -> signed ? LogicalType.INTEGER : LogicalType.UNSIGNED;
                    case 13 -> LogicalType.INTEGER;
                    case 16 -> LogicalType.BITS;
                    case 0, 246, 206 -> LogicalType.DECIMAL;
                    case 4, 212 -> LogicalType.FLOAT;
                    case 5, 213 -> LogicalType.DOUBLE;
                    case 10, 14 -> LogicalType.DATE;
                    case 11 -> LogicalType.TIME;
                    case 12, 202 -> LogicalType.DATETIME;
                    case 7, 200, 201 -> LogicalType.INSTANT;
                    case 15, 249, 250, 251, 252, 253, 254 ->
                        charset.equals(BINARY) ? LogicalType.BINARY : LogicalType.TEXT;
                    case 204, 205, 207, 208, 209, 211 -> LogicalType.TEXT;
                    case 203, 210 -> LogicalType.BINARY;
                    case 214 -> LogicalType.XML;
                    case 245 -> LogicalType.JSON;
                    case 247 -> LogicalType.ENUM;
                    case 248 -> LogicalType.SET;
                    case 255 -> LogicalType.GEOMETRY;
                    default -> null;
                });
    }

    /** Whether values may be stored outside their row, in which case OceanBase may leave them out of the log. */
    public boolean isLob() {
        return (code >= 250 && code <= 252) || code == 245 || code == 255 || code == 210 || code == 211 || code == 214;
    }

    /** The character set of the column's values. Those that the server formats itself, such as JSON, are UTF-8. */
    public MySqlCharset textCharset() {
        return code == 245 || code == 214 || code == 204 || code == 205 || code == 209
                ? MySqlCharset.UTF8MB4
                : MySqlCharset.named(charset);
    }

    public Column toColumn() {
        LogicalType type = logicalType().orElse(LogicalType.BINARY);
        String declared = NAMES.getOrDefault(code, "type " + code);
        declared = type == LogicalType.BINARY
                ? declared.replace("text", "blob").replace("char", BINARY)
                : type == LogicalType.UNSIGNED ? declared + " unsigned" : declared;
        return new Column(name, type, null, declared, length, scale, nullable, null, List.of());
    }

    private static long valueAt(long[] numbers, int index) {
        return index < numbers.length ? numbers[index] : -1;
    }
}
