package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import org.jspecify.annotations.Nullable;

/**
 * What DDL did to one table.
 *
 * @param formerName set if the table got its name by this change
 */
public record TableChange(
        Kind kind, TableId table, @Nullable TableId formerName) {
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
}
