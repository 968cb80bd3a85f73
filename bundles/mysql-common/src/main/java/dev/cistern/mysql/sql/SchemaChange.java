package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;

/** The effect of a DDL statement on one table or database, as parsed from its text alone. */
public sealed interface SchemaChange {
    /** CREATE TABLE. The edits apply to a table that has no columns yet. */
    record CreateTable(TableId table, boolean ifNotExists, List<TableEdit> edits) implements SchemaChange {}

    /** CREATE TABLE ... LIKE, or another statement that creates a table with the definition of an existing one. */
    record CreateTableLike(TableId table, boolean ifNotExists, TableId original) implements SchemaChange {}

    /** ALTER TABLE or RENAME TABLE. If the table keeps its name, {@code newName} equals {@code table}. */
    record AlterTable(TableId table, boolean ifExists, TableId newName, List<TableEdit> edits)
            implements SchemaChange {}

    /** DROP TABLE. */
    record DropTable(TableId table) implements SchemaChange {}

    /** TRUNCATE TABLE. */
    record Truncate(TableId table) implements SchemaChange {}

    /** Creates or drops a view or a sequence. Both share a namespace with tables. */
    record ViewOrSequence(TableId name, boolean exists) implements SchemaChange {}

    /** Creates or drops a temporary table. Within its session, it hides a permanent table of the same name. */
    record TemporaryTable(TableId table, boolean exists) implements SchemaChange {}

    /** CREATE DATABASE. */
    record CreateDatabase(String name, boolean ifNotExists, MySqlCharset charset) implements SchemaChange {}

    /** ALTER DATABASE, where it changes the default character set of new tables. */
    record AlterDatabase(String name, MySqlCharset charset) implements SchemaChange {}

    /** DROP DATABASE, which drops the database's tables too. */
    record DropDatabase(String name) implements SchemaChange {}
}
