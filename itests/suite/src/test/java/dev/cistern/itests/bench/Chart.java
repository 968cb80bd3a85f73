package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Draws an SVG chart of capture rates, with one bar for Cistern and one for Debezium per backlog. */
final class Chart {
    private static final int ROW_HEIGHT = 44;
    private static final int LONGEST_BAR = 400;

    private record Pair(String backlog, double cistern, double debezium) {}

    private final List<Pair> pairs = new ArrayList<>();

    void add(String backlog, double cistern, double debezium) {
        pairs.add(new Pair(backlog, cistern, debezium));
    }

    Optional<Path> save() {
        if (pairs.isEmpty()) {
            return Optional.empty();
        }
        Path file = Workspace.scratch("bench-chart").resolve("performance.svg");
        return Optional.of(Await.unchecked(() -> Files.writeString(file, svg())));
    }

    private String svg() {
        double scale = LONGEST_BAR
                / pairs.stream()
                        .mapToDouble(pair -> Math.max(pair.cistern, pair.debezium))
                        .max()
                        .orElseThrow();
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="720" height="%d" font-family="sans-serif" font-size="13" fill="#1f2933">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="12" y="22" font-weight="bold">Rows a second, draining a backlog</text>
                <rect x="480" y="11" width="12" height="12" fill="#0b6e99"/><text x="497" y="22">Cistern</text>
                <rect x="570" y="11" width="12" height="12" fill="#9aa5b1"/><text x="587" y="22">Debezium</text>
                """, (pairs.size() + 1) * ROW_HEIGHT));
        int top = 0;
        for (Pair pair : pairs) {
            top += ROW_HEIGHT;
            svg.append("<text x=\"12\" y=\"" + (top + 20) + "\">" + pair.backlog + "</text>\n");
            String ratio = String.format(Locale.ROOT, ", %.1f times", pair.cistern / pair.debezium);
            svg.append(bar(top, pair.cistern, scale, "#0b6e99", ratio));
            svg.append(bar(top + 16, pair.debezium, scale, "#9aa5b1", ""));
        }
        return svg.append("</svg>\n").toString();
    }

    private static String bar(int top, double rate, double scale, String colour, String note) {
        return String.format(
                Locale.ROOT,
                "<rect x=\"140\" y=\"%d\" width=\"%.0f\" height=\"15\" fill=\"%s\"/><text x=\"%.0f\" y=\"%d\">%,d%s</text>\n",
                top,
                rate * scale,
                colour,
                146 + rate * scale,
                top + 12,
                Math.round(rate / 1000) * 1000,
                note);
    }
}
