package dev.cistern.binlog.gtid;

import dev.cistern.api.bytes.ByteReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * MySQL's GTID set, held as ranges of transaction numbers for each source.
 *
 * @param ranges keyed by UUID or {@code uuid:tag}, and never modified. Each list is sorted, and its ranges are neither
 *     adjacent nor overlapping.
 */
public record MySqlGtidSet(SortedMap<String, List<Range>> ranges) implements GtidPosition {
    public static final MySqlGtidSet EMPTY = new MySqlGtidSet(new TreeMap<>());

    private static final int TAGGED_FORMAT = 1;
    private static final Pattern UUID_PATTERN = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    static final Pattern TAG = Pattern.compile("[a-z_][a-z0-9_]{0,31}");
    private static final Pattern RANGE = Pattern.compile("([1-9]\\d{0,18})(?:-(\\d{1,19}))?");

    /** Consecutive transaction numbers, including both ends. */
    public record Range(long first, long last) {}

    /**
     * Parses a set as MySQL prints it.
     *
     * @throws IllegalArgumentException if the text is not a GTID set
     */
    public static MySqlGtidSet parse(String text) {
        SortedMap<String, List<Range>> ranges = new TreeMap<>();
        String compact = text.replaceAll("\\s|\\\\n", "").toLowerCase(Locale.ROOT);
        for (String member : compact.isEmpty() ? new String[0] : compact.split(",", -1)) {
            String[] parts = member.split(":", -1);
            if (!UUID_PATTERN.matcher(parts[0]).matches()
                    || !RANGE.matcher(parts[parts.length - 1]).matches()) {
                throw new IllegalArgumentException("not a GTID set: " + member);
            }
            String source = parts[0];
            for (int i = 1; i < parts.length; i++) {
                if (TAG.matcher(parts[i]).matches()) {
                    source = parts[0] + ":" + parts[i];
                } else {
                    add(ranges, source, parseRange(parts[i]));
                }
            }
        }
        return new MySqlGtidSet(ranges);
    }

    /**
     * Reads the binary format, which starts with an 8-byte count of sources. In the tagged format, the first and last
     * of those bytes hold the format's number instead.
     */
    static MySqlGtidSet read(ByteReader in) {
        long header = in.littleEndian(8);
        boolean tagged = header >>> 56 == TAGGED_FORMAT;
        SortedMap<String, List<Range>> ranges = new TreeMap<>();
        for (long left = tagged ? header << 8 >>> 16 : header; left != 0; left--) {
            UUID uuid = new UUID(in.bigEndian(8), in.bigEndian(8));
            String source = tagged ? TaggedGtidEncoding.readTaggedSource(uuid, in) : uuid.toString();
            for (long count = in.littleEndian(8); count != 0; count--) {
                // OceanBase's binlog service writes ranges that are empty, or that start at 0.
                long first = Math.max(1, in.littleEndian(8));
                long end = in.littleEndian(8);
                if (end != first) {
                    add(ranges, source, parseRange(first + "-" + (end - 1)));
                }
            }
        }
        return new MySqlGtidSet(ranges);
    }

    @Override
    public GtidPosition plus(Gtid gtid) {
        if (gtid.mariaDb()) {
            return new MariaDbGtidPosition(new TreeMap<>()).plus(gtid);
        }
        SortedMap<String, List<Range>> updated = new TreeMap<>(ranges);
        add(updated, gtid.source(), new Range(gtid.number(), gtid.number()));
        return new MySqlGtidSet(updated);
    }

    @Override
    public GtidPosition union(GtidPosition other) {
        if (!(other instanceof MySqlGtidSet set)) {
            return isEmpty() ? other : this;
        }
        SortedMap<String, List<Range>> updated = new TreeMap<>(ranges);
        set.ranges.forEach((source, list) -> list.forEach(range -> add(updated, source, range)));
        return new MySqlGtidSet(updated);
    }

    @Override
    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    @Override
    public boolean contains(Gtid gtid) {
        return ranges.getOrDefault(gtid.source(), List.of()).stream()
                .anyMatch(range -> range.first <= gtid.number() && gtid.number() <= range.last);
    }

    @Override
    public boolean containsAll(GtidPosition other) {
        return other instanceof MySqlGtidSet set ? covers(set) : other.isEmpty();
    }

    private boolean covers(MySqlGtidSet other) {
        return other.ranges.entrySet().stream().allMatch(entry -> {
            List<Range> ownRanges = ranges.getOrDefault(entry.getKey(), List.of());
            return entry.getValue().stream()
                    .allMatch(range -> mergeRange(ownRanges, range).equals(ownRanges));
        });
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        String uuid = "";
        for (Map.Entry<String, List<Range>> member : ranges.entrySet()) {
            String source = member.getKey();
            // A server's UUID is printed once, followed by all of its tags.
            boolean sameServer = !uuid.isEmpty() && source.startsWith(uuid);
            text.append(sameServer ? source.substring(uuid.length()) : (uuid.isEmpty() ? "" : ",") + source);
            uuid = source.split(":", 2)[0];
            for (Range range : member.getValue()) {
                text.append(':').append(range.first).append(range.last > range.first ? "-" + range.last : "");
            }
        }
        return text.toString();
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

    private static void add(Map<String, List<Range>> ranges, String source, Range added) {
        ranges.put(source, mergeRange(ranges.getOrDefault(source, List.of()), added));
    }

    private static List<Range> mergeRange(List<Range> ranges, Range added) {
        List<Range> union = new ArrayList<>(ranges.size() + 1);
        Range merged = added;
        int insertionIndex = 0;
        for (Range range : ranges) {
            if (range.last + 1 < merged.first) {
                union.add(range);
                insertionIndex++;
            } else if (merged.last + 1 < range.first) {
                union.add(range);
            } else {
                merged = new Range(Math.min(range.first, merged.first), Math.max(range.last, merged.last));
            }
        }
        union.add(insertionIndex, merged);
        return union;
    }

    @Override
    public long count() {
        return ranges.values().stream()
                .flatMap(List::stream)
                .mapToLong(range -> range.last - range.first + 1)
                .sum();
    }
}
