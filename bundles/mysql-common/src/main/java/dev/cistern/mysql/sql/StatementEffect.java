package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;
import java.util.List;

/** What a logged statement means. */
public sealed interface StatementEffect {
    /** A statement that changes no table by itself. */
    enum Marker implements StatementEffect {
        BEGIN,
        COMMIT,
        ROLLBACK,
        /** As with accounts, routines and maintenance. */
        NOTHING
    }

    /** The second phase of an XA transaction. */
    record XaOutcome(Xid xid, boolean committed) implements StatementEffect {}

    /** The name is in lower case, since MySQL compares savepoints without case. */
    record Savepoint(String name) implements StatementEffect {}

    /** The name is in lower case. */
    record RollbackTo(String name) implements StatementEffect {}

    /** Its changes take effect in order. */
    record Ddl(List<SchemaChange> changes) implements StatementEffect {}

    /**
     * Changes rows without logging them.
     *
     * @param tables those that it may write to; empty if that cannot be told
     * @param changes the table that it makes, if it is a CREATE with a query
     */
    record Dml(List<TableId> tables, List<SchemaChange> changes) implements StatementEffect {}

    /** What it does to definitions. */
    default List<SchemaChange> changes() {
        return List.of();
    }
}
