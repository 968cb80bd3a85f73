package dev.cistern.binlog.event;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An immutable set of GTIDs, cheap to extend by one. */
public final class GtidSet {
    private static final Pattern UUID_FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern TAG = Pattern.compile("[a-z_][a-z0-9_]{0,31}");
    private static final Pattern RANGE = Pattern.compile("([1-9]\\d{0,17})(?:-(\\d{1,18}))?");

    private record Range(long first, long last) {}

    /** By UUID, or by {@code uuid:tag}. The ranges are in order, and neither touch nor overlap. */
    private final SortedMap<String, List<Range>> ranges;

    private GtidSet(SortedMap<String, List<Range>> ranges) {
        this.ranges = ranges;
    }

    /**
     * Reads a set as MySQL prints it.
     *
     * @throws IllegalArgumentException if it is not one
     */
    public static GtidSet parse(String text) {
        SortedMap<String, List<Range>> ranges = new TreeMap<>();
        String compact = text.replaceAll("\\s|\\\\n", "").toLowerCase(Locale.ROOT);
        for (String member : compact.isEmpty() ? new String[0] : compact.split(",", -1)) {
            String[] parts = member.split(":", -1);
            if (!UUID_FORM.matcher(parts[0]).matches()
                    || !RANGE.matcher(parts[parts.length - 1]).matches()) {
                throw new IllegalArgumentException("not a GTID set: " + member);
            }
            String source = parts[0];
            for (int i = 1; i < parts.length; i++) {
                if (TAG.matcher(parts[i]).matches()) {
                    source = parts[0] + ":" + parts[i];
                } else {
                    ranges.put(source, union(ranges.getOrDefault(source, List.of()), parseRange(parts[i])));
                }
            }
        }
        return new GtidSet(ranges);
    }

    public GtidSet plus(String source, long number) {
        SortedMap<String, List<Range>> more = new TreeMap<>(ranges);
        more.put(source, union(ranges.getOrDefault(source, List.of()), new Range(number, number)));
        return new GtidSet(more);
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    public boolean containsAll(GtidSet other) {
        return other.ranges.entrySet().stream().allMatch(wanted -> {
            List<Range> held = ranges.getOrDefault(wanted.getKey(), List.of());
            return wanted.getValue().stream()
                    .allMatch(range -> union(held, range).equals(held));
        });
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GtidSet set && ranges.equals(set.ranges);
    }

    @Override
    public int hashCode() {
        return ranges.hashCode();
    }

    @Override
    public String toString() {
        StringJoiner members = new StringJoiner(",");
        ranges.forEach((source, list) -> members.add(list.stream()
                .map(range -> range.first + (range.last > range.first ? "-" + range.last : ""))
                .collect(Collectors.joining(":", source + ":", ""))));
        return members.toString();
    }

    private static Range parseRange(String text) {
        Matcher matcher = RANGE.matcher(text);
        if (matcher.matches()) {
            long first = Long.parseLong(matcher.group(1));
            long last = matcher.group(2) == null ? first : Long.parseLong(matcher.group(2));
            if (first <= last) {
                return new Range(first, last);
            }
        }
        throw new IllegalArgumentException("not a range of GTIDs: " + text);
    }

    private static List<Range> union(List<Range> ranges, Range added) {
        List<Range> union = new ArrayList<>(ranges.size() + 1);
        Range merged = added;
        int place = 0;
        for (Range range : ranges) {
            if (range.last + 1 < merged.first) {
                union.add(range);
                place++;
            } else if (merged.last + 1 < range.first) {
                union.add(range);
            } else {
                merged = new Range(Math.min(range.first, merged.first), Math.max(range.last, merged.last));
            }
        }
        union.add(place, merged);
        return union;
    }
}
