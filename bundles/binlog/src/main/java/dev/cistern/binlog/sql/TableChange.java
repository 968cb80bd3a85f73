package dev.cistern.binlog.sql;

import dev.cistern.api.model.TableId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What DDL does to one table.
 *
 * @param formerName set if the table got its name by this change
 */
public record TableChange(
        Kind kind, TableId table, @Nullable TableId formerName) {
    /** What becomes of the table's columns and key. */
    public enum Kind {
        /** They are new, or may have changed. */
        RESHAPED,
        /** They are as they were, as after a new index or a plain rename. */
        SAME_SHAPE,
        TRUNCATED,
        DROPPED
    }

    static TableChange of(Kind kind, TableId table) {
        return new TableChange(kind, table, null);
    }

    /** The names that stand for another definition after this change than before it. */
    public List<TableId> redefinedNames() {
        if (formerName != null) {
            return List.of(formerName, table);
        }
        return kind == Kind.RESHAPED || kind == Kind.DROPPED ? List.of(table) : List.of();
    }
}
