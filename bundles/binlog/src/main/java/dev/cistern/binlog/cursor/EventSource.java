package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import org.jspecify.annotations.Nullable;

/** Supplies binlog events in order, with their positions. Not thread-safe. */
public interface EventSource extends AutoCloseable {
    /** Returns the next event, which is valid until the next call, or null if no more events are available. */
    @Nullable
    Event poll();

    /** The start of the event that was last returned, or of the event that could not be read. */
    BinlogOffset eventStart();

    /** The end of the event that was last returned. */
    BinlogOffset position();

    @Override
    void close();
}
