package dev.cistern.inspector.scan;

import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.event.Event;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.TableChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cursor's current event, with what the scanner has determined about it.
 *
 * @param table the table of a table map or row event; null for other events
 * @param rows the number of rows in the event; 0 if the filter excludes its table
 * @param changes what the event's DDL does to included tables
 * @param wanted whether the event affects an included table; always true without a filter
 */
public record ScannedEvent(
        BinlogCursor cursor, @Nullable MappedTable table, int rows, List<TableChange> changes, boolean wanted) {
    public Event event() {
        return cursor.event();
    }

    public boolean isDmlOrDdl() {
        StatementEffect effect =
                cursor.statement() == null ? null : cursor.statement().effect();
        return effect instanceof StatementEffect.Dml || effect instanceof StatementEffect.Ddl;
    }
}
