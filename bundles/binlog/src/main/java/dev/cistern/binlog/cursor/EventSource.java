package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import org.jspecify.annotations.Nullable;

/** Events in the order of the log, and where each lies. */
public interface EventSource extends AutoCloseable {
    /** The next event, valid until the next call; null at the end of what there is. */
    @Nullable
    Event poll();

    /** Where the last event starts, or the one that could not be read. */
    BinlogOffset eventStart();

    /** Where the last event ends. */
    BinlogOffset point();

    @Override
    void close();
}
