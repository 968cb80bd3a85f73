package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;

/** What DDL does to one table or database. */
public sealed interface SchemaChange {
    /** Its edits apply to a table without columns. */
    record CreateTable(TableId table, boolean ifAbsent, List<TableEdit> edits) implements SchemaChange {}

    /** Makes a table like another. */
    record CopyTable(TableId table, boolean ifAbsent, TableId original) implements SchemaChange {}

    /** Also a rename. If the table keeps its name, {@code newName} equals it. */
    record AlterTable(TableId table, boolean ifPresent, TableId newName, List<TableEdit> edits)
            implements SchemaChange {}

    /** Drops a table. */
    record DropTable(TableId table) implements SchemaChange {}

    /** Empties a table. */
    record Truncate(TableId table) implements SchemaChange {}

    /** Makes or drops a view or a sequence, which share the tables' names. */
    record OtherObject(TableId name, boolean exists) implements SchemaChange {}

    /** Makes or drops a table that only its connection sees, and that hides a real one of that name there. */
    record Temporary(TableId table, boolean exists) implements SchemaChange {}

    /** Makes a database. */
    record CreateDatabase(String name, boolean ifAbsent, MySqlCharset charset) implements SchemaChange {}

    /** Changes the character set that new tables get. */
    record AlterDatabase(String name, MySqlCharset charset) implements SchemaChange {}

    /** Drops a database with its tables. */
    record DropDatabase(String name) implements SchemaChange {}
}
