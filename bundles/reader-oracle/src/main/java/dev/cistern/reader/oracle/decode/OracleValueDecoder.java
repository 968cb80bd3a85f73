package dev.cistern.reader.oracle.decode;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral.Kind;
import dev.cistern.reader.oracle.schema.DataType;
import dev.cistern.reader.oracle.schema.OracleType;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts a SQL_REDO literal to a record's cell. The literal is text or, without a dictionary, Oracle's stored bytes.
 *
 * @param characterSet the database's NLS_CHARACTERSET
 * @param nationalCharacterSet the database's NLS_NCHAR_CHARACTERSET
 * @param databaseZone the zone of the stored bytes of a TIMESTAMP WITH LOCAL TIME ZONE
 */
record OracleValueDecoder(String characterSet, String nationalCharacterSet, ZoneId databaseZone) {
    private static final Pattern DATE_TIME = Pattern.compile(
            " *([-+]?\\d{4})-(\\d\\d)-(\\d\\d) (\\d\\d):(\\d\\d):(\\d\\d)(?:\\.(\\d{0,9}))? *([-+]\\d\\d:\\d\\d)? *");
    private static final Pattern YEARS = Pattern.compile("([-+]?)(\\d{1,9})-(\\d{1,2})");
    private static final Pattern DAYS = Pattern.compile("([-+]?)(\\d{1,9}) (\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d{0,9}))?");
    private static final String LONG_PLACEHOLDER = "LONG DATA";
    private static final int MAX_EXPONENT = 200;

    /** The spellings of a BOOLEAN, in pairs of false and true. */
    private static final List<String> BOOLEANS = List.of("0", "1", "00", "01", "FALSE", "TRUE");

    static OracleValueDecoder of(OracleServerInfo serverInfo) {
        return new OracleValueDecoder(
                serverInfo.characterSet(),
                serverInfo.nationalCharacterSet(),
                ZoneId.of(serverInfo.databaseZone(), ZoneId.SHORT_IDS).normalized());
    }

    /**
     * Writes a value's cell. Writes nothing and returns false if the literal does not hold the value. A literal that
     * does not fit the type causes one of the JDK's runtime exceptions.
     *
     * @param numbered whether LogMiner gave the column's number instead of its name
     */
    boolean write(DataType type, RedoLiteral value, boolean numbered, CellWriter cells) {
        if (value.kind() == Kind.NULL) {
            cells.sqlNull();
            return true;
        }
        if (value.kind() == Kind.UNSUPPORTED) {
            return false;
        }
        byte[] raw = value.kind() == Kind.HEX ? HexFormat.of().parseHex(value.text()) : null;
        return switch (type.kind()) {
            case CHAR, VARCHAR2, NCHAR, NVARCHAR2, LONG -> writeText(type, value, raw, cells);
            case CLOB, NCLOB, XMLTYPE, JSON, ROWID, UROWID, OTHER -> {
                boolean present = value.kind() == Kind.STRING
                        || (value.isEmptyLob() && type.name().endsWith("CLOB"));
                if (present) {
                    cells.text(value.text());
                }
                yield present;
            }
            case RAW, LONG_RAW, BLOB -> {
                // The form of a BLOB without a dictionary is not confirmed, so such a value is looked up.
                boolean blob = type.kind() == OracleType.BLOB;
                boolean present = value.isEmptyLob() ? blob : raw != null && !(blob && numbered);
                if (present) {
                    cells.bytes(raw == null ? new byte[0] : raw, 0, value.text().length() / 2);
                }
                yield present;
            }
            default -> {
                writeScalar(type, value, raw, cells);
                yield true;
            }
        };
    }

    private boolean writeText(DataType type, RedoLiteral value, byte @Nullable [] raw, CellWriter cells) {
        // An extended string is stored as a LOB, so it shows as an empty LOB. A large LONG value shows as a
        // placeholder, and its data comes in rows that are not mined. Both must be looked up.
        if (value.isEmptyLob()) {
            return false;
        }
        if (raw == null && value.kind() != Kind.STRING) {
            throw new IllegalArgumentException("Not a string literal");
        }
        Optional<String> text = raw == null
                ? Optional.of(value.text())
                : RawValues.text(raw, type.name().startsWith("N") ? nationalCharacterSet : characterSet);
        return text.filter(decoded -> type.kind() != OracleType.LONG || !decoded.equals(LONG_PLACEHOLDER))
                .map(cells::text)
                .isPresent();
    }

    private void writeScalar(DataType type, RedoLiteral value, byte @Nullable [] raw, CellWriter cells) {
        String text = value.text();
        switch (type.kind()) {
            case NUMBER, FLOAT ->
                writeNumber(type, raw == null ? new BigDecimal(text.strip()) : RawValues.number(raw), cells);
            case BINARY_FLOAT ->
                cells.float32(raw == null ? Float.parseFloat(javaFloat(text)) : RawValues.float32(raw));
            case BINARY_DOUBLE ->
                cells.float64(raw == null ? Double.parseDouble(javaFloat(text)) : RawValues.float64(raw));
            case BOOLEAN -> {
                int spelling = BOOLEANS.indexOf(text.toUpperCase(Locale.ROOT));
                cells.integer(Objects.checkIndex(spelling, BOOLEANS.size()) % 2);
            }
            case INTERVAL_YM -> {
                Matcher parts = match(YEARS, raw == null ? text : RawValues.yearsAndMonths(raw));
                cells.text(leadingField(parts, type) + "-" + padded(parts.group(3), 2));
            }
            case INTERVAL_DS -> {
                Matcher parts = match(DAYS, raw == null ? text : RawValues.daysAndSeconds(raw));
                cells.text(leadingField(parts, type) + " " + parts.group(3)
                        + (type.scale() == 0 ? "" : "." + fraction(parts.group(4), type.scale())));
            }
            default -> {
                if (!value.mask().isEmpty() && !value.mask().contains("YYYY-MM-DD HH24:MI:SS")) {
                    throw new IllegalArgumentException("Not the session's format");
                }
                ZoneId zone = raw != null && type.kind() == OracleType.TIMESTAMP_LTZ ? databaseZone : ZoneOffset.UTC;
                cells.temporal(parseDateTime(type, raw == null ? text : RawValues.dateTime(raw), zone));
            }
        }
    }

    /** Oracle stores no trailing zeros, so they are restored up to the declared scale. */
    private static void writeNumber(DataType type, BigDecimal value, CellWriter cells) {
        Objects.checkIndex(Math.abs(value.scale()), MAX_EXPONENT);
        if (type.logicalType() == LogicalType.INTEGER) {
            cells.integer(value.longValueExact());
        } else {
            BigDecimal shortest = value.stripTrailingZeros();
            cells.text(shortest.setScale(Math.max(shortest.scale(), Math.max(0, type.scale())))
                    .toPlainString());
        }
    }

    private static Temporal parseDateTime(DataType type, String text, ZoneId defaultZone) {
        Matcher parts = match(DATE_TIME, text);
        int[] fields = IntStream.rangeClosed(1, 6)
                .map(group -> Integer.parseInt(parts.group(group)))
                .toArray();
        int digits = Math.max(0, type.scale());
        Temporal value = new Temporal()
                .date(fields[0], fields[1], fields[2])
                .time(Objects.checkIndex(fields[3], 24), fields[4], fields[5])
                .fraction(digits == 0 ? 0 : Long.parseLong(fraction(parts.group(7), digits)), digits);
        ZoneId zone = parts.group(8) == null ? defaultZone : ZoneOffset.of(parts.group(8));
        return type.logicalType() == LogicalType.INSTANT && !zone.equals(ZoneOffset.UTC) ? value.toUtc(zone) : value;
    }

    private static String leadingField(Matcher parts, DataType type) {
        return (parts.group(1).equals("-") ? "-" : "+") + padded(parts.group(2), type.length());
    }

    private static String padded(String number, int width) {
        return new ByteWriter(16).putDigits(Long.parseLong(number), width).toString();
    }

    private static String fraction(@Nullable String digits, int count) {
        return (requireNonNullElse(digits, "") + "000000000").substring(0, count);
    }

    private static String javaFloat(String text) {
        return text.replace("Inf", "Infinity").replace("Nan", "NaN");
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException("Not of the form " + pattern);
        }
        return matcher;
    }
}
