package dev.cistern.binlog.cursor;

import dev.cistern.binlog.event.BinlogOffset;
import java.util.List;

/** A series of binlog files that can be read from any event on. */
public interface Binlog {
    /** The names, oldest first. */
    List<String> files();

    /** The format description of the point's file, and then the events from the point to the present end. */
    EventSource read(BinlogOffset from);
}
