package dev.cistern.inspector.report;

import static dev.cistern.inspector.output.TextFormats.alignRight;

import dev.cistern.inspector.output.TextFormats;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A histogram of binlog bytes over time. Buckets are merged into wider ones as the time span grows. */
final class VolumeHistogram {
    private static final int MAX_BUCKETS = 24;
    private static final int BAR_WIDTH = 40;

    /** Each width divides the next, so buckets merge exactly. Beyond the last one the width doubles. */
    private static final long[] WIDTHS_SECONDS = {
        1, 5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600
    };

    /** One bucket in the JSON output. The component names are the documented field names. */
    record Bucket(String time, long seconds, long bytes) {}

    private NavigableMap<Long, Long> bytesByStart = new TreeMap<>();
    private long widthSeconds = 1;

    void add(long epochSecond, long bytes) {
        bytesByStart.merge(epochSecond - epochSecond % widthSeconds, bytes, Long::sum);
        while ((bytesByStart.lastKey() - bytesByStart.firstKey()) / widthSeconds >= MAX_BUCKETS) {
            widthSeconds = LongStream.of(WIDTHS_SECONDS)
                    .filter(wider -> wider > widthSeconds)
                    .findFirst()
                    .orElse(2 * widthSeconds);
            NavigableMap<Long, Long> finer = bytesByStart;
            bytesByStart = new TreeMap<>();
            finer.forEach((start, sum) -> bytesByStart.merge(start - start % widthSeconds, sum, Long::sum));
        }
    }

    List<Bucket> buckets() {
        return starts().mapToObj(
                        start -> new Bucket(TextFormats.instant(start * 1_000_000), widthSeconds, bytesAt(start)))
                .toList();
    }

    String title() {
        return "Volume per "
                + (widthSeconds % 3600 == 0
                        ? widthSeconds / 3600 + " h"
                        : widthSeconds % 60 == 0 ? widthSeconds / 60 + " min" : widthSeconds + " s");
    }

    List<String> chart() {
        long maxBytes = starts().map(this::bytesAt).max().orElse(1);
        return starts().mapToObj(start -> TextFormats.time(start) + alignRight(TextFormats.size(bytesAt(start)), 11)
                        + "  " + "#".repeat((int) ((bytesAt(start) * BAR_WIDTH + maxBytes - 1) / maxBytes)))
                .toList();
    }

    private LongStream starts() {
        return bytesByStart.isEmpty()
                ? LongStream.empty()
                : LongStream.iterate(
                        bytesByStart.firstKey(), at -> at <= bytesByStart.lastKey(), at -> at + widthSeconds);
    }

    private long bytesAt(long start) {
        return bytesByStart.getOrDefault(start, 0L);
    }
}
