package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Scans the statements between a reader's position and the end of the binlog, each of them once. Not thread-safe. */
public final class StatementLookahead {
    private final Binlog binlog;
    private final Supplier<EventSource> unread;
    private final Supplier<BinlogOffset> position;
    private @Nullable BinlogOffset scannedTo;

    /** {@code unread} supplies the events after the reader's position. */
    public StatementLookahead(Binlog binlog, Supplier<EventSource> unread, Supplier<BinlogOffset> position) {
        this.binlog = binlog;
        this.unread = unread;
        this.position = position;
    }

    /** Passes on each statement that no earlier call has passed on, with its position. */
    public void scanToEnd(BiConsumer<BinlogCursor.Statement, BinlogOffset> action) {
        try (BinlogCursor cursor =
                new BinlogCursor(scannedTo != null && isAhead(scannedTo) ? binlog.read(scannedTo) : unread.get())) {
            cursor.advanceWhile(() -> {
                BinlogCursor.Statement statement = cursor.statement();
                if (statement != null) {
                    action.accept(statement, cursor.eventStart());
                }
                return true;
            });
            scannedTo = cursor.eventEnd();
        }
    }

    /** Whether the reader has yet to pass a position; false for null. */
    public boolean isAhead(@Nullable BinlogOffset offset) {
        return offset != null && offset.compareTo(position.get()) >= 0;
    }
}
