package dev.cistern.inspector.walk;

import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.log.Cursor;
import dev.cistern.binlog.schema.TableChange;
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
public record Step(Cursor cursor, @Nullable Table table, int rows, List<TableChange> changes, boolean wanted) {
    public Event event() {
        return cursor.event();
    }
}
