package dev.cistern.binlog.sql;

import dev.cistern.api.model.TableId;
import java.util.List;

/** What a logged statement means for capture. */
public sealed interface Effect {
    /** A statement that starts or ends a transaction. */
    enum Boundary implements Effect {
        BEGIN,
        COMMIT,
        ROLLBACK,
        /** Any statement of a two-phase commit. */
        XA
    }

    /** The name is in lower case, since MySQL compares savepoints without case. */
    record Savepoint(String name) implements Effect {}

    /** The name is in lower case. */
    record RollbackTo(String name) implements Effect {}

    /** DDL. It has no changes if it concerns no table, as with accounts, views and routines. */
    record Ddl(List<TableChange> changes) implements Effect {}

    /** Drops every table of a database. */
    record DropDatabase(String name) implements Effect {}

    /**
     * Changes rows without logging them.
     *
     * @param tables those that it may write to; empty if that cannot be told
     */
    record Dml(List<TableId> tables) implements Effect {}
}
