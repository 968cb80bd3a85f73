package dev.cistern.binlog.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.text.MySqlCharset;
import java.util.List;

/** What DDL does to one table or database. */
public sealed interface Change {
    /** Its edits apply to a table without columns. */
    record CreateTable(TableId table, boolean ifAbsent, List<Edit> edits) implements Change {}

    /** Makes a table like another. */
    record CopyTable(TableId table, boolean ifAbsent, TableId original) implements Change {}

    /** Also a rename. If the table keeps its name, {@code newName} equals it. */
    record AlterTable(TableId table, boolean ifPresent, TableId newName, List<Edit> edits) implements Change {}

    /** Drops a table. */
    record DropTable(TableId table) implements Change {}

    /** Empties a table. */
    record Truncate(TableId table) implements Change {}

    /** Makes or drops a view or a sequence, which share the tables' names. */
    record OtherObject(TableId name, boolean exists) implements Change {}

    /** Makes or drops a table that only its connection sees, and that hides a real one of that name there. */
    record Temporary(TableId table, boolean exists) implements Change {}

    /** Makes a database. */
    record CreateDatabase(String name, boolean ifAbsent, MySqlCharset charset) implements Change {}

    /** Changes the character set that new tables get. */
    record AlterDatabase(String name, MySqlCharset charset) implements Change {}

    /** Drops a database with its tables. */
    record DropDatabase(String name) implements Change {}
}
