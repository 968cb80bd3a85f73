package dev.cistern.binlog.sql;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.Xid;
import java.util.List;

/** What a logged statement means. */
public sealed interface Effect {
    /** A statement that changes no table by itself. */
    enum Marker implements Effect {
        BEGIN,
        COMMIT,
        ROLLBACK,
        /** As with accounts, routines and maintenance. */
        NOTHING
    }

    /** The second phase of an XA transaction. */
    record XaOutcome(Xid xid, boolean committed) implements Effect {}

    /** The name is in lower case, since MySQL compares savepoints without case. */
    record Savepoint(String name) implements Effect {}

    /** The name is in lower case. */
    record RollbackTo(String name) implements Effect {}

    /** Its changes take effect in order. */
    record Ddl(List<Change> changes) implements Effect {}

    /**
     * Changes rows without logging them.
     *
     * @param tables those that it may write to; empty if that cannot be told
     * @param changes the table that it makes, if it is a CREATE with a query
     */
    record Dml(List<TableId> tables, List<Change> changes) implements Effect {}

    /** What it does to definitions. */
    default List<Change> changes() {
        return List.of();
    }
}
