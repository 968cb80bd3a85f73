package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import java.util.List;

/** The result of parsing a logged statement: what it does to the transaction, to definitions or to rows. */
public sealed interface StatementEffect {
    /** A statement that changes no table by itself. */
    enum Marker implements StatementEffect {
        BEGIN,
        COMMIT,
        ROLLBACK,
        /** A statement that does not affect capture, such as one on accounts or routines, or table maintenance. */
        NOTHING
    }

    /** XA COMMIT or XA ROLLBACK of a prepared transaction. */
    record XaOutcome(Xid xid, boolean committed) implements StatementEffect {}

    /** SAVEPOINT. The name is in lower case, because MySQL compares savepoint names regardless of case. */
    record Savepoint(String name) implements StatementEffect {}

    /** ROLLBACK TO SAVEPOINT. The name is in lower case. */
    record RollbackTo(String name) implements StatementEffect {}

    /** A DDL statement, whose changes take effect in order. */
    record Ddl(List<SchemaChange> changes) implements StatementEffect {}

    /**
     * A statement that changed rows and was logged in statement format, so the rows are not in the binlog.
     *
     * @param tables the tables that it may have written to; empty if they are unknown
     * @param changes for CREATE TABLE ... SELECT, the creation of the table
     */
    record Dml(List<TableId> tables, List<SchemaChange> changes) implements StatementEffect {}

    /** The statement's changes to definitions. */
    default List<SchemaChange> changes() {
        return List.of();
    }
}
