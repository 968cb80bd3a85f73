package dev.cistern.reader.mysql.position;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.connection.MySqlServerInfo;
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
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Finds positions between transactions, by scanning the binlog.
 *
 * @param writesGtids whether future transactions will have GTIDs, which decides whether a position at the end of the
 *     binlog has them
 */
public record PositionLocator(Binlog binlog, String serverIdentity, GtidPosition purged, boolean writesGtids) {
    private static final long MICROS_PER_SECOND = 1_000_000;

    /** A file's creation time and the GTIDs that precede the file, as its first events state them. */
    private record FileHeader(long created, GtidPosition before) {}

    public static PositionLocator forServer(Binlog binlog, MySqlServerInfo server) {
        return new PositionLocator(binlog, server.identity(), server.purgedGtids(), server.executedGtids() != null);
    }

    public static PositionLocator forFolder(Binlog files) {
        return new PositionLocator(files, MySqlPosition.FOLDER_IDENTITY, MySqlGtidSet.EMPTY, false);
    }

    /** When a file was created, in seconds since 1970. */
    public long createdSeconds(String file) {
        return readHeader(file).created;
    }

    /** The GTIDs of the transactions that precede a file. */
    public GtidPosition gtidsBefore(String file) {
        return readHeader(file).before;
    }

    public MySqlPosition earliest() {
        return at(BinlogOffset.startOf(binlog.files().get(0)));
    }

    /** The position after the last complete transaction. */
    public MySqlPosition end() {
        List<String> files = binlog.files();
        return scanUntil(files.get(files.size() - 1), cursor -> false);
    }

    /** The position before the first transaction that committed at or after the given time. */
    public MySqlPosition at(Instant time) {
        long wanted = time.getEpochSecond() * MICROS_PER_SECOND + time.getNano() / 1000;
        return scanUntil(lastFileMatching(header -> header.created < time.getEpochSecond()), cursor -> {
            EventGroup group = cursor.group();
            if (group == null || group.ending() == null) {
                return false;
            }
            // MySQL 5.7 and MariaDB log only whole seconds. Every transaction of the requested second is included.
            long micros = group.commitMicros();
            return micros + (micros % MICROS_PER_SECOND == 0 ? MICROS_PER_SECOND - 1 : 0) >= wanted;
        });
    }

    /** The position before the first transaction whose GTID is not in the given set. */
    public MySqlPosition after(GtidPosition processed) {
        return scanUntil(lastFileMatching(header -> processed.containsAll(header.before)), cursor -> {
            EventGroup group = cursor.group();
            Gtid gtid = group == null ? null : group.gtid();
            return gtid != null && !processed.contains(gtid);
        });
    }

    /**
     * The position at the given coordinates. Fails, naming the nearest valid ones, unless they lie between
     * transactions.
     */
    public MySqlPosition at(BinlogOffset coordinates) {
        List<String> files = binlog.files();
        if (!files.contains(coordinates.file())) {
            throw CisternException.fatal(
                    "There is no binlog " + coordinates.file(),
                    "Choose a position from " + files.get(0) + " to " + files.get(files.size() - 1));
        }
        // Holds the last transaction boundary at or before the coordinates, and those seen after them.
        NavigableSet<BinlogOffset> boundaries = new TreeSet<>(Set.of(BinlogOffset.startOf(coordinates.file())));
        MySqlPosition found;
        try {
            found = scanUntil(coordinates.file(), cursor -> {
                boolean startsTransaction = cursor.opensGroup() || isIncident(cursor);
                if (cursor.openGroup() == null) {
                    BinlogOffset start = cursor.eventStart();
                    long endOffset = start.offset() + cursor.event().size();
                    boundaries.add(
                            cursor.group() != null ? cursor.eventEnd() : new BinlogOffset(start.file(), endOffset));
                    BinlogOffset lastBefore = requireNonNull(boundaries.floor(coordinates));
                    boundaries.headSet(lastBefore).clear();
                }
                return startsTransaction && cursor.eventStart().compareTo(coordinates) >= 0;
            });
        } catch (CisternException e) {
            if (e.kind() == CisternException.Kind.TRANSIENT) {
                throw e;
            }
            // The file is damaged before the coordinates. Starting there is how a user skips the damage, so they are
            // accepted unchecked. The reader still refuses a transaction whose start it has not seen.
            return new MySqlPosition(serverIdentity, coordinates, 0, null);
        }
        if (!boundaries.contains(coordinates)) {
            BinlogOffset next = boundaries.higher(coordinates);
            throw next == null || !next.file().equals(coordinates.file())
                    ? CisternException.fatal(
                            coordinates + " lies after its file's last complete transaction",
                            "The nearest position is " + boundaries.first())
                    : CisternException.fatal(
                            coordinates + " lies inside a transaction or an event",
                            "The nearest positions between transactions are " + boundaries.first() + " and " + next);
        }
        return found;
    }

    /**
     * The position after the next transaction, even if that transaction is incomplete, or after the next incident.
     *
     * @param source the events that follow {@code from}
     */
    public MySqlPosition afterNext(MySqlPosition from, EventSource source) {
        PositionTracker tracker = new PositionTracker(from, purged);
        try (BinlogCursor cursor = new BinlogCursor(source)) {
            boolean found = cursor.advanceWhile(() -> cursor.abandonedGroup() == null
                    && !(tracker.advance(cursor) && cursor.group() != null)
                    && !isIncident(cursor));
            if (!found) {
                throw CisternException.fatal(
                        "No transaction follows " + from.text(), "Start the store without repositioning it");
            }
            MySqlPosition reached = tracker.position();
            BinlogOffset end = cursor.abandonedGroup() == null ? cursor.eventEnd() : cursor.eventStart();
            return new MySqlPosition(serverIdentity, end, reached.fileCreatedSeconds(), reached.gtids());
        }
    }

    /**
     * Scans from the start of a file, and returns the position before the transaction that holds the first matching
     * event, or the end of the binlog if no event matches.
     */
    private MySqlPosition scanUntil(String file, Predicate<BinlogCursor> wanted) {
        PositionTracker tracker =
                new PositionTracker(new MySqlPosition(serverIdentity, BinlogOffset.startOf(file), 0, null), purged);
        try (BinlogCursor cursor = new BinlogCursor(binlog.read(BinlogOffset.startOf(file)))) {
            boolean found = cursor.advanceWhile(() -> {
                if (wanted.test(cursor)) {
                    return false;
                }
                tracker.advance(cursor);
                return true;
            });
            EventGroup next = found ? cursor.group() : cursor.openGroup();
            boolean nextHasGtid = next != null
                    ? next.gtid() != null
                    : writesGtids || tracker.position().gtids() != null;
            return tracker.position().withGtids(nextHasGtid ? tracker.executed() : null);
        }
    }

    /**
     * Finds by binary search the last file whose header matches, or the first file if none does. The predicate must
     * also match every file before a matching one.
     */
    private String lastFileMatching(Predicate<FileHeader> accepted) {
        List<String> files = binlog.files();
        int low = 0;
        int high = files.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) / 2;
            if (accepted.test(readHeader(files.get(middle)))) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return files.get(low);
    }

    private FileHeader readHeader(String file) {
        try (BinlogCursor cursor = new BinlogCursor(binlog.read(BinlogOffset.startOf(file)))) {
            if (!cursor.advanceWhile(() -> cursor.event().type() != EventType.FORMAT_DESCRIPTION)) {
                return new FileHeader(0, MySqlGtidSet.EMPTY);
            }
            long created = cursor.event().epochSecond();
            boolean more = cursor.advanceWhile(
                    () -> cursor.group() == null && GtidPosition.previousGtidsOf(cursor.event()) == null);
            GtidPosition before = more ? GtidPosition.previousGtidsOf(cursor.event()) : null;
            return new FileHeader(created, requireNonNullElse(before, MySqlGtidSet.EMPTY));
        }
    }

    private static boolean isIncident(BinlogCursor cursor) {
        return cursor.event().type() == EventType.INCIDENT && cursor.openGroup() == null;
    }
}
