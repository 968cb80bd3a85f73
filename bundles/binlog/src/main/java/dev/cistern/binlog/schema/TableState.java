package dev.cistern.binlog.schema;

import dev.cistern.binlog.table.TableLayout;

/** What is known of a table's name at one place in the log. */
public sealed interface TableState {
    /** A table with these columns. */
    record Known(TableLayout layout) implements TableState {}

    /** A table whose columns are not known, for this reason. */
    record Unknown(String reason) implements TableState {}

    /** No table is known under the name. The names of these constants are stored. */
    enum NoTable implements TableState {
        ABSENT,
        /** There may be one that is older than all that was read. */
        UNSURE,
        VIEW_OR_SEQUENCE
    }
}
