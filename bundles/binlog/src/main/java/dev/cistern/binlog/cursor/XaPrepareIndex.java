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
 * Finds where XA transactions were prepared, for a reader that meets the commit but began after the rows. It reads the
 * files newest first, each at most once, and only as far back as it must.
 */
public final class XaPrepareIndex {
    private final Binlog binlog;
    private final Map<Xid, BinlogOffset> found = new HashMap<>();
    private @Nullable Deque<String> unread;

    public XaPrepareIndex(Binlog binlog) {
        this.binlog = binlog;
    }

    /** Where the group starts that prepared what is committed at a point. Ask in the order of the log. */
    public Optional<BinlogOffset> find(Xid xid, BinlogOffset commit) {
        if (unread == null) {
            List<String> files = binlog.files();
            unread = new ArrayDeque<>(files.subList(0, files.indexOf(commit.file()) + 1));
        }
        while (!found.containsKey(xid) && !unread.isEmpty()) {
            // An id can be used again, so what a newer file says stands.
            undecidedIn(unread.removeLast(), commit).forEach(found::putIfAbsent);
        }
        return Optional.ofNullable(found.remove(xid));
    }

    private Map<Xid, BinlogOffset> undecidedIn(String file, BinlogOffset limit) {
        Map<Xid, BinlogOffset> prepared = new HashMap<>();
        try (BinlogCursor cursor = new BinlogCursor(binlog.read(BinlogOffset.startOf(file)))) {
            cursor.walk(() -> {
                EventGroup group = cursor.group();
                if (group == null) {
                    return cursor.end().file().equals(file);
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
