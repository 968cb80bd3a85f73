package dev.cistern.sink.jdbc.dialect;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is to change in a table of the target. A dialect turns it into SQL. */
public final class TableDelta {
    /**
     * A column that is made, or given another type.
     *
     * @param backfill what a new column holds in the rows that are there; null for NULL
     */
    public record ColumnSpec(
            String name, ColumnType type, @Nullable String backfill) {}

    public final TargetTable table;
    public final Map<String, String> renamed = new LinkedHashMap<>();
    public final List<String> dropped = new ArrayList<>();
    public final List<ColumnSpec> added = new ArrayList<>();
    /** These may also hold NULL afterwards, unless they are in the key. */
    public final List<ColumnSpec> redefined = new ArrayList<>();

    public List<String> key;
    /** If it is, no value needs converting. */
    public boolean tableIsEmpty;

    public TableDelta(TargetTable table) {
        this.table = table;
        key = table.key();
    }

    public boolean isNeeded() {
        return changesKey() || !(renamed.isEmpty() && dropped.isEmpty() && added.isEmpty() && redefined.isEmpty());
    }

    public boolean changesKey() {
        return !Set.copyOf(key).equals(Set.copyOf(table.key()));
    }
}
