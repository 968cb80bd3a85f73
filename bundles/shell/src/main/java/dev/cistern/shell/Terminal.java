package dev.cistern.shell;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.karaf.shell.support.table.ShellTable;
import org.jspecify.annotations.Nullable;

/**
 * Formats and prints command output. Names and values come from databases and may contain terminal escape sequences, so
 * all control characters except the line feed are escaped.
 */
final class Terminal {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n]]");

    private Terminal() {}

    /** Replaces control characters with JSON's Unicode escapes, so that JSON output keeps its meaning. */
    static String escapeControls(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found ->
                        "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0)));
    }

    static void print(String text) {
        System.out.println(escapeControls(text));
    }

    static void printJson(Object value) {
        try {
            print(JSON.writeValueAsString(value));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void printTable(List<String> headers, Stream<List<?>> rows) {
        ShellTable table = new ShellTable().emptyTableText("None");
        headers.forEach(table::column);
        rows.map(row -> row.stream().map(cell -> escapeControls(text(cell))).toArray())
                .forEach(cells -> table.addRow().addContent(cells));
        table.print(System.out);
    }

    static String text(@Nullable Object value) {
        return value == null ? "-" : value.toString();
    }

    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    static String size(@Nullable Long bytes) {
        if (bytes == null) {
            return "-";
        }
        int power = Math.max(1, Math.min(4, (63 - Long.numberOfLeadingZeros(bytes)) / 10));
        return String.format(Locale.ROOT, "%.1f %cB", (double) bytes / (1L << (10 * power)), " KMGT".charAt(power));
    }

    static String duration(long seconds) {
        long minutes = Math.round(seconds / 60.0);
        return seconds < 100
                ? seconds + " s"
                : minutes < 100 ? minutes + " min" : minutes / 60 + " h " + minutes % 60 + " min";
    }

    static String lag(@Nullable Long millis) {
        return millis == null ? "-" : millis < 10_000 ? millis + " ms" : millis / 1000 + " s";
    }
}
