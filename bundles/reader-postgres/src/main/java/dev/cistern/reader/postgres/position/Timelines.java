package dev.cistern.reader.postgres.position;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A server's timeline history. After a promotion, two servers of one cluster can have different WAL at the same LSN,
 * and only their histories reveal that.
 */
public record Timelines(List<Segment> segments) {

    private static final Pattern ENTRY = Pattern.compile("(?m)^(\\d+)\t(\\p{XDigit}+)/(\\p{XDigit}+)");

    /** A timeline, and the LSN at which the server left it. */
    public record Segment(long timeline, long endLsn) {}

    public static Timelines parse(String historyFile, long current) {
        Stream<Segment> previous = ENTRY.matcher(historyFile)
                .results()
                .map(entry -> new Segment(
                        Long.parseLong(entry.group(1)),
                        Long.parseLong(entry.group(2), 16) << 32 | Long.parseLong(entry.group(3), 16)));
        return new Timelines(Stream.concat(previous, Stream.of(new Segment(current, Long.MAX_VALUE)))
                .toList());
    }

    public static Timelines decode(byte[] stored) {
        List<Segment> segments = new ArrayList<>();
        for (ByteReader in = new ByteReader(stored); in.hasRemaining(); ) {
            segments.add(new Segment(in.varLong(), in.varLong()));
        }
        return new Timelines(segments);
    }

    public long current() {
        return segments.get(segments.size() - 1).timeline;
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        segments.forEach(segment -> out.putVarLong(segment.timeline).putVarLong(segment.endLsn));
        return out.toByteArray();
    }

    /** The LSN up to which two servers have the same WAL. */
    public long sharedUntil(Timelines other) {
        long shared = 0;
        for (int i = 0; i < Math.min(segments.size(), other.segments.size()); i++) {
            Segment own = segments.get(i);
            Segment theirs = other.segments.get(i);
            if (own.timeline != theirs.timeline) {
                break;
            }
            shared = Math.min(own.endLsn, theirs.endLsn);
            if (own.endLsn != theirs.endLsn) {
                break;
            }
        }
        return shared;
    }
}
