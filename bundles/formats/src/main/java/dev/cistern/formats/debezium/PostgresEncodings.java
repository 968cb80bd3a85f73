package dev.cistern.formats.debezium;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.json.JsonStrings;
import dev.cistern.formats.JsonValues;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.BitSet;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Encodes the PostgreSQL types that the log stores as the server's text and that Debezium converts. */
final class PostgresEncodings {
    private static final DateTimeFormatter ZONED_TIME = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendOffset("+HH:mm:ss", "+00")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final Pattern INTERVAL = Pattern.compile("(?:([-+]?\\d+) years? ?)?(?:([-+]?\\d+) mons? ?)?"
            + "(?:([-+]?\\d+) days? ?)?(?:([-+]?)(\\d+):(\\d+):([\\d.]+))?");
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    /** A twelfth of 365.25 days. */
    private static final long MICROS_PER_MONTH = 2_629_800_000_000L;

    @FunctionalInterface
    private interface Converter {
        /** Writes the converted value, or throws if the schema cannot represent it. */
        void put(String text, ByteWriter out);
    }

    private PostgresEncodings() {}

    static Optional<Encoding> of(String type, long length) {
        ConnectSchema bits = ConnectSchema.BYTES
                .logical("data.Bits")
                .parameter("length", String.valueOf(length < 0 ? Integer.MAX_VALUE : length));
        Encoding encoding = switch (type.startsWith("interval") ? "interval" : type) {
            case "bit", "bit varying" ->
                length == 1
                        ? converted(ConnectSchema.BOOLEAN, (text, out) -> out.putUtf8(String.valueOf(text.equals("1"))))
                        : converted(bits, PostgresEncodings::putBits);
            case "money" -> converted(ConnectDecimals.schema("\"scale\":\"2\""), PostgresEncodings::putMoney);
            case "time with time zone" ->
                converted(ConnectSchema.STRING.logical("time.ZonedTime"), PostgresEncodings::putZonedTime);
            case "interval" ->
                converted(ConnectSchema.INT64.logical("time.MicroDuration"), PostgresEncodings::putInterval);
            case "point" -> converted(GeometryEncodings.POINT, PostgresEncodings::putPoint);
            case "hstore" -> converted(ConnectSchema.STRING.logical("data.Json"), PostgresEncodings::putHstore);
            default -> null;
        };
        return Optional.ofNullable(encoding);
    }

    private static Encoding converted(ConnectSchema schema, Converter converter) {
        return new Encoding(schema, (row, index, out) -> {
            try {
                converter.put(row.text(index), out);
                return true;
            } catch (ArithmeticException
                    | DateTimeException
                    | IllegalArgumentException
                    | IndexOutOfBoundsException notRepresentable) {
                return false;
            }
        });
    }

    private static void putBits(String digits, ByteWriter out) {
        BitSet bits = new BitSet();
        for (int bit = 0; bit < digits.length(); bit++) {
            bits.set(bit, digits.charAt(digits.length() - 1 - bit) == '1');
        }
        byte[] bytes = bits.toByteArray();
        JsonValues.putBase64(bytes, 0, bytes.length, out);
    }

    private static void putMoney(String text, ByteWriter out) {
        ConnectDecimals.putUnscaled(new BigDecimal(text.replaceAll("[$,]", "")), out);
    }

    private static void putZonedTime(String text, ByteWriter out) {
        OffsetTime utc = OffsetTime.parse(text, ZONED_TIME).withOffsetSameInstant(ZoneOffset.UTC);
        JsonStrings.put(out, DateTimeFormatter.ISO_OFFSET_TIME.format(utc));
    }

    private static void putInterval(String text, ByteWriter out) {
        Matcher parts = INTERVAL.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("An infinite interval");
        }
        BigDecimal clock =
                part(parts, 5, 3_600_000_000L).add(part(parts, 6, 60_000_000)).add(part(parts, 7, 1_000_000));
        out.putDecimal(part(parts, 1, 12 * MICROS_PER_MONTH)
                .add(part(parts, 2, MICROS_PER_MONTH))
                .add(part(parts, 3, MICROS_PER_DAY))
                .add("-".equals(parts.group(4)) ? clock.negate() : clock)
                .longValueExact());
    }

    private static BigDecimal part(Matcher parts, int group, long unitMicros) {
        return new BigDecimal(requireNonNullElse(parts.group(group), "0")).multiply(BigDecimal.valueOf(unitMicros));
    }

    private static void putPoint(String text, ByteWriter out) {
        int comma = text.indexOf(',');
        double x = Double.parseDouble(text.substring(1, comma));
        double y = Double.parseDouble(text.substring(comma + 1, text.length() - 1));
        GeometryEncodings.putPoint(x, y, 0, out);
    }

    /** Converts text such as {@code "a"=>"1", "b"=>NULL} to a string that holds a JSON object. */
    private static void putHstore(String text, ByteWriter out) {
        StringBuilder json = new StringBuilder("{");
        int at = 0;
        while (at < text.length()) {
            char next = text.charAt(at++);
            if (next == '"') {
                StringBuilder word = new StringBuilder();
                while (text.charAt(at) != '"') {
                    at += text.charAt(at) == '\\' ? 1 : 0;
                    word.append(text.charAt(at++));
                }
                at++;
                json.append(JsonValues.quoted(word.toString()));
            } else {
                json.append(next == '>' ? ":" : next == ',' ? "," : next == 'N' ? "null" : "");
            }
        }
        JsonStrings.put(out, json + "}");
    }
}
