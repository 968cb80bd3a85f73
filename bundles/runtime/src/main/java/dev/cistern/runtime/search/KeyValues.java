package dev.cistern.runtime.search;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.Temporal;
import dev.cistern.api.settings.Times;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts between the cells of a key and their canonical texts, which are equal exactly if the values are. */
public final class KeyValues {
    private static final String DATE = "(?<year>\\d{4,7})-(?<month>\\d\\d)-(?<day>\\d\\d)";
    private static final String TIME =
            "(?<hour>\\d{1,3}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.(?<fraction>\\d{1,12}))?)?";
    private static final Pattern TEMPORAL = Pattern.compile(
            "(?i)(?<minus>-)?(?:(?<infinity>infinity)|(?:" + DATE + ")?[T ]?(?:" + TIME + ")?Z?(?<bc> BC)?)");
    private static final Pattern HEX =
            Pattern.compile("(?i)(0x|\\\\x)([0-9a-f]{2})*+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final int MAX_EXPONENT = 1000;

    private KeyValues() {}

    /** The canonical texts of a row's key, in the key's order. */
    public static List<String> of(TableDefinition table, Row row) {
        return table.key().stream()
                .map(column -> textOf(table.columns().get(column), row, column))
                .toList();
    }

    public static String textOf(Column column, Row row, int index) {
        if (row.isNull(index) || row.isAbsent(index)) {
            return "NULL";
        }
        return switch (column.type()) {
            case BOOLEAN -> String.valueOf(row.integer(index) != 0);
            case INTEGER -> Long.toString(row.integer(index));
            case UNSIGNED, BITS -> Long.toUnsignedString(row.integer(index));
            case FLOAT -> Float.toString(row.float32(index));
            case DOUBLE -> Double.toString(row.float64(index));
            case DECIMAL ->
                row.text(index).contains(".") ? row.text(index).replaceFirst("\\.?0*$", "") : row.text(index);
            case TEXT -> isPadded(column) ? row.text(index).stripTrailing() : row.text(index);
            case ENUM, SET, JSON, XML -> row.text(index);
            case BINARY, GEOMETRY, ARRAY ->
                "0x" + HexFormat.of().formatHex(row.array(), row.offset(index), row.offset(index) + row.length(index));
            case DATE, TIME, DATETIME, INSTANT -> {
                ByteWriter text = new ByteWriter(40);
                row.temporal(index, new Temporal()).format(column.type(), text);
                yield text.toString().replaceFirst("(?:\\.0+|(\\.\\d*[1-9])0+)(?!\\d)", "$1");
            }
        };
    }

    /** Whether a key has only one encoding, so that a row can be looked up by what {@link #toRow} returns. */
    static boolean hasOneEncoding(TableDefinition table) {
        return table.key().stream().map(table.columns()::get).allMatch(column -> switch (column.type()) {
            case DECIMAL, DATETIME, INSTANT, TIME -> false;
            default -> !isPadded(column);
        });
    }

    /** Returns a row of which only the key's cells are present; empty if the texts do not fit the key. */
    static Optional<Row> toRow(TableDefinition table, List<String> texts) {
        if (texts.size() != table.key().size()) {
            return Optional.empty();
        }
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out);
        try {
            for (int column = 0; column < table.columns().size(); column++) {
                int part = table.key().indexOf(column);
                if (part < 0) {
                    cells.absent();
                } else {
                    write(table.columns().get(column), texts.get(part), cells);
                }
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException notOfThatType) {
            return Optional.empty();
        }
        return Optional.of(Row.of(out.toByteArray()));
    }

    private static CellWriter write(Column column, String text, CellWriter cells) {
        String word = text.strip();
        return switch (column.type()) {
            case BOOLEAN ->
                cells.integer(require(word, "(?i)true|t|1|false|f|0").matches("(?i)true|t|1") ? 1 : 0);
            case INTEGER -> cells.integer(Long.parseLong(word));
            case UNSIGNED, BITS -> cells.integer(Long.parseUnsignedLong(word));
            case FLOAT -> cells.float32(Float.parseFloat(word));
            case DOUBLE -> cells.float64(Double.parseDouble(word));
            case DECIMAL -> cells.text(word.matches("NaN|-?Infinity") ? word : plainDigits(new BigDecimal(word)));
            case TEXT -> cells.text(column.declaredType().equals("uuid") ? word.toLowerCase(Locale.ROOT) : text);
            case ENUM, SET, JSON, XML -> cells.text(text);
            case BINARY, GEOMETRY, ARRAY -> cells.bytes(new ByteWriter().put(parseBytes(text)));
            case DATE, TIME, DATETIME, INSTANT -> cells.temporal(parseTemporal(column.type(), word));
        };
    }

    private static boolean isPadded(Column column) {
        return column.declaredType().matches("(?i)(n?char|character)(\\(.*)?|bpchar");
    }

    private static String require(String text, String regex) {
        if (!text.matches(regex)) {
            throw new IllegalArgumentException(text);
        }
        return text;
    }

    private static String plainDigits(BigDecimal number) {
        if (Math.abs((long) number.scale()) > MAX_EXPONENT) {
            throw new IllegalArgumentException("an exponent is too large");
        }
        return number.toPlainString();
    }

    /** Reads hex, a UUID, or Base64 as records show it. An unescaped plus arrives from a URL as a space. */
    private static byte[] parseBytes(String text) {
        return HEX.matcher(text).matches()
                ? HexFormat.of().parseHex(text.replaceAll("(?i)^.x|-", ""))
                : Base64.getDecoder().decode(text.replace(' ', '+'));
    }

    private static Temporal parseTemporal(LogicalType type, String text) {
        String inUtc = type == LogicalType.INSTANT
                ? Times.parse(text).map(Instant::toString).orElse(text)
                : text;
        Matcher parts = TEMPORAL.matcher(inUtc);
        if (!parts.matches()
                || (parts.group("infinity") == null
                        && parts.group(type == LogicalType.TIME ? "hour" : "year") == null)) {
            throw new IllegalArgumentException(text);
        }
        ToIntFunction<String> number = name -> Integer.parseInt(requireNonNullElse(parts.group(name), "0"));
        String fraction = requireNonNullElse(parts.group("fraction"), "");
        Temporal value = parts.group("infinity") != null
                ? new Temporal().infinity()
                : new Temporal()
                        .date(
                                number.applyAsInt("year") * (parts.group("bc") == null ? 1 : -1),
                                number.applyAsInt("month"),
                                number.applyAsInt("day"))
                        .time(number.applyAsInt("hour"), number.applyAsInt("minute"), number.applyAsInt("second"))
                        .fraction(Long.parseLong("0" + fraction), fraction.length());
        return parts.group("minus") == null ? value : value.negate();
    }
}
