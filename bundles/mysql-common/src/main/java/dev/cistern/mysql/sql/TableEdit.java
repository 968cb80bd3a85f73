package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One clause of a CREATE or ALTER TABLE that matters to capture. An optional one is ignored if it does not apply. */
public sealed interface TableEdit {
    /**
     * Adds a column, or defines one anew.
     *
     * @param replaces the name that it had; null if it is new
     * @param after the column that it follows, or the empty name if it comes first; null if it does not move
     */
    record Define(
            @Nullable String replaces,
            ColumnSpec column,
            @Nullable String after,
            boolean optional) implements TableEdit {}

    /** Drops a column. */
    record Drop(String column, boolean optional) implements TableEdit {}

    /** Renames a column. */
    record Rename(String column, String newName, boolean optional) implements TableEdit {}

    /** Sets or drops a column's default. */
    record SetDefault(String column, @Nullable String value) implements TableEdit {}

    /** Adds the primary key. */
    record AddKey(List<String> columns, boolean optional) implements TableEdit {}

    /**
     * Sets the character set of new columns.
     *
     * @param charset null for the database's
     * @param converts whether all present columns get it too
     */
    record SetCharset(@Nullable MySqlCharset charset, boolean converts) implements TableEdit {}

    /** A clause that the grammar does not know, after which the table's columns are not known either. */
    record Unreadable(String reason) implements TableEdit {}

    /** Edits that need no details. */
    enum Plain implements TableEdit {
        DROP_KEY,
        /** MariaDB may back it with a hidden column. */
        ADD_UNIQUE_KEY,
        /** Rows come or go without being logged, as when a partition is dropped. */
        MOVE_ROWS
    }

    /** Whether the table's columns, key or character set may differ afterwards. */
    default boolean redefines() {
        return this != Plain.ADD_UNIQUE_KEY && this != Plain.MOVE_ROWS;
    }
}
