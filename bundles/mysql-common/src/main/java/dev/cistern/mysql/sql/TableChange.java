package dev.cistern.mysql.sql;

import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.TableId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What DDL did to one table.
 *
 * @param formerName set if the table got its name by this change
 * @param edits those of an ALTER TABLE
 */
public record TableChange(
        Kind kind, TableId table, @Nullable TableId formerName, List<TableEdit> edits) {
    /** What became of the table. */
    public enum Kind {
        /** It is new, or its columns, key or name may have changed. */
        REDEFINED,
        /** Only its indexes or options changed. */
        TUNED,
        /** It gained or lost rows that the log does not hold, and may be redefined too. */
        ROWS_MOVED,
        TRUNCATED,
        DROPPED
    }

    public ColumnChanges columnChanges() {
        Map<String, String> renamed = new LinkedHashMap<>();
        List<String> dropped = new ArrayList<>();
        for (TableEdit edit : edits) {
            if (edit instanceof TableEdit.Drop drop) {
                dropped.add(drop.column());
            } else if (edit instanceof TableEdit.Rename rename) {
                renamed.put(rename.column(), rename.newName());
            } else if (edit instanceof TableEdit.Define define && define.replaces() != null) {
                renamed.put(define.replaces(), define.column().name());
            }
        }
        renamed.entrySet().removeIf(names -> names.getKey().equals(names.getValue()));
        return new ColumnChanges(renamed, dropped);
    }

    /** Whether it made the server compute a column's values for the rows that were there. */
    public boolean computesValues() {
        return edits.stream()
                .anyMatch(edit -> edit instanceof TableEdit.Define define
                        && define.column().generated());
    }
}
