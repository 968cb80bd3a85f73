package dev.cistern.binlog.gtid;

import dev.cistern.api.bytes.ByteReader;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * MariaDB's GTID position: the last transaction of each replication domain, which implies all earlier ones in that
 * domain.
 */
public record MariaDbGtidPosition(SortedMap<Long, Gtid> lastByDomain) implements GtidPosition {
    private static final Pattern GTID_PATTERN = Pattern.compile("(\\d{1,10}-\\d{1,10})-(\\d{1,20})");
    private static final int COUNT_MASK = (1 << 28) - 1;

    static GtidPosition parse(String text) {
        GtidPosition position = MySqlGtidSet.EMPTY;
        for (String member : text.split(",", -1)) {
            Matcher gtid = GTID_PATTERN.matcher(member.strip());
            if (!gtid.matches()) {
                throw new IllegalArgumentException("not a GTID: " + member);
            }
            position = position.plus(new Gtid(gtid.group(1), Long.parseUnsignedLong(gtid.group(2)), true));
        }
        return position;
    }

    /**
     * Reads a GTID list event. It has an entry for each server that wrote in a domain, and a domain's latest entry
     * comes last.
     */
    static GtidPosition read(ByteReader in) {
        GtidPosition position = MySqlGtidSet.EMPTY;
        for (long left = in.littleEndian(4) & COUNT_MASK; left > 0; left--) {
            position = position.plus(new Gtid(in.littleEndian(4) + "-" + in.littleEndian(4), in.littleEndian(8), true));
        }
        return position;
    }

    @Override
    public GtidPosition plus(Gtid gtid) {
        if (!gtid.mariaDb()) {
            return MySqlGtidSet.EMPTY.plus(gtid);
        }
        SortedMap<Long, Gtid> updated = new TreeMap<>(lastByDomain);
        updated.put(domainOf(gtid), gtid);
        return new MariaDbGtidPosition(updated);
    }

    @Override
    public GtidPosition union(GtidPosition other) {
        GtidPosition position = this;
        if (other instanceof MariaDbGtidPosition domains) {
            for (Gtid last : domains.lastByDomain.values()) {
                position = contains(last) ? position : position.plus(last);
            }
        }
        return position;
    }

    @Override
    public boolean contains(Gtid gtid) {
        Gtid last = gtid.mariaDb() ? lastByDomain.get(domainOf(gtid)) : null;
        return last != null && Long.compareUnsigned(gtid.number(), last.number()) <= 0;
    }

    @Override
    public boolean containsAll(GtidPosition other) {
        return other instanceof MariaDbGtidPosition domains
                ? domains.lastByDomain.values().stream().allMatch(this::contains)
                : other.isEmpty();
    }

    @Override
    public boolean isEmpty() {
        return lastByDomain.isEmpty();
    }

    @Override
    public String toString() {
        return lastByDomain.values().stream().map(Gtid::toString).collect(Collectors.joining(","));
    }

    private static long domainOf(Gtid gtid) {
        return Long.parseLong(gtid.source(), 0, gtid.source().indexOf('-'), 10);
    }

    @Override
    public long count() {
        return lastByDomain.values().stream().mapToLong(Gtid::number).sum();
    }
}
