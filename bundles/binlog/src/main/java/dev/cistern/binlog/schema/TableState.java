package dev.cistern.binlog.schema;

import dev.cistern.binlog.table.TableLayout;

/** What the schema history knows about a table name at one binlog position. */
public sealed interface TableState {
    /** A table whose layout is known. */
    record Known(TableLayout layout) implements TableState {}

    /** A table that exists but whose columns are unknown. The reason appears in error messages. */
    record Unknown(String reason) implements TableState {}

    /** No table is known under the name. The schema history stores the names of these constants. */
    enum NoTable implements TableState {
        ABSENT,
        /** A table may exist that was created before the part of the binlog that has been read. */
        UNSURE,
        VIEW_OR_SEQUENCE
    }
}
