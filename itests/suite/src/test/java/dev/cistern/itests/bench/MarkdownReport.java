package dev.cistern.itests.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Collects benchmark results as Markdown tables. */
final class MarkdownReport {
    private final Map<String, List<String>> rowsByHeader = new LinkedHashMap<>();

    /** Adds a row to the table with the given header. In both the header and the format, "|" separates the columns. */
    void row(String header, String format, Object... values) {
        String row = "| " + String.format(Locale.ROOT, format, values) + " |";
        System.out.println("  " + row);
        rowsByHeader.computeIfAbsent(header, unused -> new ArrayList<>()).add(row);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        rowsByHeader.forEach((header, rows) -> {
            text.append("\n| ").append(header).append(" |\n|---|");
            text.append("---:|".repeat(header.split("\\|").length - 1)).append('\n');
            rows.forEach(row -> text.append(row).append('\n'));
        });
        return text.toString();
    }
}
