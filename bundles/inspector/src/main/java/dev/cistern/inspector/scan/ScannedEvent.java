package dev.cistern.inspector.scan;

import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.event.Event;
import dev.cistern.mysql.sql.TableChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event, with what the walk has found out about it.
 *
 * @param table of a map or of rows
 * @param rows how many it holds, if its table is wanted
 * @param changes what its DDL does to wanted tables
 * @param wanted whether it concerns a wanted table; without a filter, every event does
 */
public record ScannedEvent(
        BinlogCursor cursor, @Nullable MappedTable table, int rows, List<TableChange> changes, boolean wanted) {
    public Event event() {
        return cursor.event();
    }
}
