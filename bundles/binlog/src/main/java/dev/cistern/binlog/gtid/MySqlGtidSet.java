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
import org.jspecify.annotations.Nullable;

/** MySQL's set of GTIDs, cheap to extend by one. */
public final class MySqlGtidSet implements GtidPosition {
    public static final MySqlGtidSet EMPTY = new MySqlGtidSet(new TreeMap<>());

    private static final int TAGGED_FORMAT = 1;
    private static final Pattern UUID_FORM = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    static final Pattern TAG = Pattern.compile("[a-z_][a-z0-9_]{0,31}");
    private static final Pattern RANGE = Pattern.compile("([1-9]\\d{0,18})(?:-(\\d{1,19}))?");

    private record Range(long first, long last) {}

    /** By UUID, or by {@code uuid:tag}. The ranges are in order, and neither touch nor overlap. */
    private final SortedMap<String, List<Range>> ranges;

    private MySqlGtidSet(SortedMap<String, List<Range>> ranges) {
        this.ranges = ranges;
    }

    /**
     * Reads a set as MySQL prints it.
     *
     * @throws IllegalArgumentException if it is not one
     */
    public static MySqlGtidSet parse(String text) {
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
                    add(ranges, source, parseRange(parts[i]));
                }
            }
        }
        return new MySqlGtidSet(ranges);
    }

    /** Reads the binary form. With tags, its count lies between two bytes that name the format. */
    static MySqlGtidSet read(ByteReader in) {
        long head = in.littleEndian(8);
        boolean tagged = head >>> 56 == TAGGED_FORMAT;
        SortedMap<String, List<Range>> ranges = new TreeMap<>();
        for (long left = tagged ? head << 8 >>> 16 : head; left != 0; left--) {
            UUID uuid = new UUID(in.bigEndian(8), in.bigEndian(8));
            String source = tagged ? TaggedGtidEncoding.tagged(uuid, in) : uuid.toString();
            for (long count = in.littleEndian(8); count != 0; count--) {
                add(ranges, source, parseRange(in.littleEndian(8) + "-" + (in.littleEndian(8) - 1)));
            }
        }
        return new MySqlGtidSet(ranges);
    }

    @Override
    public GtidPosition plus(Gtid gtid) {
        if (gtid.mariaDb()) {
            return new MariaDbGtidPosition(new TreeMap<>()).plus(gtid);
        }
        SortedMap<String, List<Range>> more = new TreeMap<>(ranges);
        add(more, gtid.source(), new Range(gtid.number(), gtid.number()));
        return new MySqlGtidSet(more);
    }

    @Override
    public GtidPosition union(GtidPosition other) {
        if (!(other instanceof MySqlGtidSet set)) {
            return isEmpty() ? other : this;
        }
        SortedMap<String, List<Range>> more = new TreeMap<>(ranges);
        set.ranges.forEach((source, list) -> list.forEach(range -> add(more, source, range)));
        return new MySqlGtidSet(more);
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
        return other.ranges.entrySet().stream().allMatch(wanted -> {
            List<Range> held = ranges.getOrDefault(wanted.getKey(), List.of());
            return wanted.getValue().stream()
                    .allMatch(range -> joined(held, range).equals(held));
        });
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MySqlGtidSet set && ranges.equals(set.ranges);
    }

    @Override
    public int hashCode() {
        return ranges.hashCode();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        String uuid = "";
        for (Map.Entry<String, List<Range>> member : ranges.entrySet()) {
            String source = member.getKey();
            // The tags of one server follow its UUID once.
            text.append(
                    !uuid.isEmpty() && source.startsWith(uuid)
                            ? source.substring(uuid.length())
                            : (uuid.isEmpty() ? "" : ",") + source);
            uuid = source.split(":", 2)[0];
            member.getValue()
                    .forEach(range -> text.append(':')
                            .append(range.first)
                            .append(range.last > range.first ? "-" + range.last : ""));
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
        ranges.put(source, joined(ranges.getOrDefault(source, List.of()), added));
    }

    private static List<Range> joined(List<Range> ranges, Range added) {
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
