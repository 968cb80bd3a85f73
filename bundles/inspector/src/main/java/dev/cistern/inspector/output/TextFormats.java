package dev.cistern.inspector.output;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats numbers, times and untrusted text for display. */
public final class TextFormats {
    private static final Pattern SPACES = Pattern.compile("\\s+");
    private static final DateTimeFormatter LOCAL =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    private TextFormats() {}

    /** Replaces control characters with escapes. The escapes are valid in JSON strings, so JSON keeps its meaning. */
    public static String oneLine(String text) {
        StringBuilder escaped = null;
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (Character.isISOControl(character)) {
                escaped = escaped == null ? new StringBuilder().append(text, 0, i) : escaped;
                escaped.append(
                        character == '\n' ? "\\n" : "\\u" + HexFormat.of().toHexDigits(character));
            } else if (escaped != null) {
                escaped.append(character);
            }
        }
        return escaped == null ? text : escaped.toString();
    }

    /** Returns the start of a statement, with each run of white space collapsed to one space. */
    public static String excerpt(String sql, int length) {
        String start = SPACES.matcher(sql.substring(0, Math.min(sql.length(), 8 * length)))
                .replaceAll(" ")
                .strip();
        return start.codePointCount(0, start.length()) > length
                ? start.substring(0, start.offsetByCodePoints(0, length)) + "..."
                : start;
    }

    /** Formats a time in the local zone, in the form that {@code --start-datetime} accepts. */
    public static String time(long epochSecond) {
        return LOCAL.format(Instant.ofEpochSecond(epochSecond));
    }

    public static String instant(long epochMicros) {
        return Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS).toString();
    }

    public static String size(long bytes) {
        int power = Math.min(4, (63 - Long.numberOfLeadingZeros(bytes)) / 10);
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %cB", (double) bytes / (1L << (10 * power)), " KMGT".charAt(power));
    }

    public static String count(long number, String noun) {
        return grouped(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String grouped(long number) {
        return number < 1000 ? Long.toString(number) : String.format(Locale.ROOT, "%,d", number);
    }

    public static String alignRight(Object value, int width) {
        String text = value.toString();
        return " ".repeat(Math.max(0, width - text.length())) + text;
    }

    public static String alignLeft(Object value, int width) {
        String text = value.toString();
        return text + " ".repeat(Math.max(0, width - text.length()));
    }
}
