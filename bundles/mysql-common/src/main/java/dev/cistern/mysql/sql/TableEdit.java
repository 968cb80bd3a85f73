package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One clause of a CREATE TABLE or ALTER TABLE that affects capture. An {@code optional} edit was written with IF EXISTS
 * or IF NOT EXISTS, and is ignored if it does not apply.
 */
public sealed interface TableEdit {
    /**
     * Adds or redefines a column.
     *
     * @param previousName the column's previous name, or null if the column is new
     * @param after the column named in AFTER, the empty string for FIRST, or null if the clause has neither
     */
    record DefineColumn(
            @Nullable String previousName,
            ColumnSpec column,
            @Nullable String after,
            boolean optional) implements TableEdit {}

    /** Drops a column. */
    record DropColumn(String column, boolean optional) implements TableEdit {}

    /** Renames a column. */
    record RenameColumn(String column, String newName, boolean optional) implements TableEdit {}

    /** Sets or drops a column's default. */
    record SetDefault(String column, @Nullable String value) implements TableEdit {}

    /** Adds the primary key. */
    record AddPrimaryKey(List<String> columns, boolean optional) implements TableEdit {}

    /**
     * Sets the table's default character set.
     *
     * @param charset null for the database's default
     * @param converts whether existing columns are converted too, as by CONVERT TO CHARACTER SET
     */
    record SetCharset(@Nullable MySqlCharset charset, boolean converts) implements TableEdit {}

    /** A clause that the grammar cannot parse. It makes the table's columns unknown. */
    record Unparsed(String reason) implements TableEdit {}

    /** Edits without parameters. */
    enum Simple implements TableEdit {
        DROP_PRIMARY_KEY,
        /** Adds a unique key, for which MariaDB may add a hidden hash column. */
        ADD_UNIQUE_KEY,
        /** Adds or removes rows without logging them, as dropping a partition does. */
        MOVE_ROWS
    }

    /** Whether the edit may change the table's columns, primary key or character set. */
    default boolean redefines() {
        return this != Simple.ADD_UNIQUE_KEY && this != Simple.MOVE_ROWS;
    }
}
