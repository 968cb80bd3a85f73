package dev.cistern.reader.mysql.position;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.cursor.Binlog;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.gtid.Gtid;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.gtid.MySqlGtidSet;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Finds places between transactions by reading the log. */
public final class PositionLocator {
    private static final long MICROS = 1_000_000;

    /** What the first events of a file say. */
    private record Head(long created, GtidPosition before) {}

    private final Binlog binlog;
    private final String origin;
    private final GtidPosition purged;
    private final boolean writesGtids;

    /** The flag says whether the transactions that are yet to be logged will have GTIDs. */
    public PositionLocator(Binlog binlog, String origin, GtidPosition purged, boolean writesGtids) {
        this.binlog = binlog;
        this.origin = origin;
        this.purged = purged;
        this.writesGtids = writesGtids;
    }

    /** When a file was begun, in seconds since 1970. */
    public long created(String file) {
        return headOf(file).created;
    }

    /** The transactions that came before a file. */
    public GtidPosition gtidsBefore(String file) {
        return headOf(file).before;
    }

    public MySqlPosition earliest() {
        return at(BinlogOffset.startOf(binlog.files().get(0)));
    }

    /** After the last whole transaction. */
    public MySqlPosition end() {
        List<String> files = binlog.files();
        return before(files.get(files.size() - 1), cursor -> false);
    }

    /** Before the first transaction that committed at a time or later. */
    public MySqlPosition at(Instant time) {
        long wanted = ChronoUnit.MICROS.between(Instant.EPOCH, time);
        return before(newest(head -> head.created < time.getEpochSecond()), cursor -> {
            EventGroup group = cursor.group();
            // Where the log has only whole seconds, all of that second counts.
            return group != null
                    && group.ending() != null
                    && group.timeMicros() + (group.timeMicros() % MICROS == 0 ? MICROS - 1 : 0) >= wanted;
        });
    }

    /** Before the first transaction that has a GTID outside a set. */
    public MySqlPosition after(GtidPosition processed) {
        return before(newest(head -> processed.containsAll(head.before)), cursor -> {
            EventGroup group = cursor.group();
            Gtid gtid = group == null ? null : group.gtid();
            return gtid != null && !processed.contains(gtid);
        });
    }

    /** Refuses a point that is not between two transactions. */
    public MySqlPosition at(BinlogOffset point) {
        List<String> files = binlog.files();
        if (!files.contains(point.file())) {
            throw CisternException.fatal(
                    "There is no binlog " + point.file(),
                    "Choose a place from " + files.get(0) + " to " + files.get(files.size() - 1));
        }
        NavigableSet<BinlogOffset> nearest = new TreeSet<>(Set.of(BinlogOffset.startOf(point.file())));
        MySqlPosition found;
        try {
            found = before(point.file(), cursor -> {
                boolean matters = cursor.opensGroup() || isIncident(cursor);
                if (cursor.openGroup() == null) {
                    BinlogOffset start = cursor.start();
                    BinlogOffset end = cursor.group() != null
                            ? cursor.end()
                            : new BinlogOffset(
                                    start.file(),
                                    start.offset() + cursor.event().size());
                    nearest.add(end);
                    nearest.headSet(requireNonNull(nearest.floor(point))).clear();
                }
                return matters && cursor.start().compareTo(point) >= 0;
            });
        } catch (CisternException e) {
            if (e.kind() == CisternException.Kind.TRANSIENT) {
                throw e;
            }
            // Starting after damage is the way past it. The reader still refuses a transaction without its head.
            return new MySqlPosition(origin, point, 0, null);
        }
        if (!nearest.contains(point)) {
            BinlogOffset next = nearest.higher(point);
            throw next == null || !next.file().equals(point.file())
                    ? CisternException.fatal(
                            point + " lies after its file's last whole transaction",
                            "The nearest place is " + nearest.first())
                    : CisternException.fatal(
                            point + " lies inside a transaction or an event",
                            "The nearest places between two are " + nearest.first() + " and " + next);
        }
        return found;
    }

    /** After the first transaction, whole or not, of a source that goes on from a position. */
    public MySqlPosition afterNext(MySqlPosition from, EventSource source) {
        PositionTracker progress = new PositionTracker(from, purged);
        try (BinlogCursor cursor = new BinlogCursor(source)) {
            boolean found = cursor.walk(() -> cursor.interrupted() == null
                    && !(progress.follow(cursor) && cursor.group() != null)
                    && !isIncident(cursor));
            if (!found) {
                throw CisternException.fatal("No transaction follows " + from.text(), "Start the store as it is");
            }
            MySqlPosition reached = progress.position();
            return new MySqlPosition(
                    origin,
                    cursor.interrupted() == null ? cursor.end() : cursor.start(),
                    reached.fileCreated(),
                    reached.gtids());
        }
    }

    /** Walks from the start of a file to the first event that is wanted, or to the log's end. */
    private MySqlPosition before(String file, Predicate<BinlogCursor> wanted) {
        PositionTracker progress =
                new PositionTracker(new MySqlPosition(origin, BinlogOffset.startOf(file), 0, null), purged);
        try (BinlogCursor cursor = new BinlogCursor(binlog.read(BinlogOffset.startOf(file)))) {
            boolean found = cursor.walk(() -> {
                if (wanted.test(cursor)) {
                    return false;
                }
                progress.follow(cursor);
                return true;
            });
            EventGroup next = found ? cursor.group() : cursor.openGroup();
            return progress.position(
                    next != null
                            ? next.gtid() != null
                            : writesGtids || progress.position().gtids() != null);
        }
    }

    /** The last file that a test accepts, if it accepts all before that too; else the first. */
    private String newest(Predicate<Head> accepted) {
        List<String> files = binlog.files();
        int low = 0;
        int high = files.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) / 2;
            if (accepted.test(headOf(files.get(middle)))) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return files.get(low);
    }

    private Head headOf(String file) {
        try (BinlogCursor cursor = new BinlogCursor(binlog.read(BinlogOffset.startOf(file)))) {
            if (!cursor.walk(() -> cursor.event().type() != EventType.FORMAT_DESCRIPTION)) {
                return new Head(0, MySqlGtidSet.EMPTY);
            }
            long created = cursor.event().epochSecond();
            boolean more = cursor.walk(() -> cursor.group() == null && GtidPosition.beforeFile(cursor.event()) == null);
            return new Head(
                    created,
                    requireNonNullElse(more ? GtidPosition.beforeFile(cursor.event()) : null, MySqlGtidSet.EMPTY));
        }
    }

    private static boolean isIncident(BinlogCursor cursor) {
        return cursor.event().type() == EventType.INCIDENT && cursor.openGroup() == null;
    }
}
