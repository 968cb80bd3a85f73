package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.mysql.sql.Xid;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the position at which an XA transaction was prepared. A reader needs it when it reaches an XA COMMIT but
 * started after the transaction's rows. Files are scanned newest first, each at most once, and only as far back as
 * needed. Not thread-safe.
 */
public final class XaPrepareIndex {
    private final Binlog binlog;
    private final Map<Xid, BinlogOffset> preparePositions = new HashMap<>();
    private @Nullable Deque<String> unscannedFiles;

    public XaPrepareIndex(Binlog binlog) {
        this.binlog = binlog;
    }

    /**
     * Returns the start of the group that prepared the transaction committed at {@code commit}. Calls must come in
     * binlog order.
     */
    public Optional<BinlogOffset> find(Xid xid, BinlogOffset commit) {
        if (unscannedFiles == null) {
            List<String> files = binlog.files();
            unscannedFiles = new ArrayDeque<>(files.subList(0, files.indexOf(commit.file()) + 1));
        }
        while (!preparePositions.containsKey(xid) && !unscannedFiles.isEmpty()) {
            // An XID can be reused, so an entry from a newer file takes precedence.
            findUndecided(unscannedFiles.removeLast(), commit).forEach(preparePositions::putIfAbsent);
        }
        return Optional.ofNullable(preparePositions.remove(xid));
    }

    /** Finds the transactions that a file prepares, and does not commit or roll back, before the limit. */
    private Map<Xid, BinlogOffset> findUndecided(String file, BinlogOffset limit) {
        Map<Xid, BinlogOffset> prepared = new HashMap<>();
        try (BinlogCursor cursor = new BinlogCursor(binlog.read(BinlogOffset.startOf(file)))) {
            cursor.advanceWhile(() -> {
                EventGroup group = cursor.group();
                if (group == null) {
                    return cursor.eventEnd().file().equals(file);
                }
                if (group.start().equals(limit)) {
                    return false;
                }
                Xid xid = group.xid();
                if (xid != null) {
                    prepared.compute(
                            xid, (same, old) -> group.ending() == EventGroup.Ending.PREPARE ? group.start() : null);
                }
                return true;
            });
        }
        return prepared;
    }
}
