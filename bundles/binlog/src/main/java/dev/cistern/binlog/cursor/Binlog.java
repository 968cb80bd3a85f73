package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import java.util.List;

/** A series of binlog files, on a server or on disk, that can be read starting at any event. */
public interface Binlog {
    /** Lists the file names, oldest first. */
    List<String> files();

    /**
     * Returns the format description of the position's file, followed by the events from the position to the current
     * end.
     */
    EventSource read(BinlogOffset from);
}
