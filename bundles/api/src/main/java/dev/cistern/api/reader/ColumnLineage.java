package dev.cistern.api.reader;

import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.TableId;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Tracks tables and columns through DDL, so that a column that {@code exclude.columns} hides stays hidden under a new
 * name. The reader reports DDL in log order, on the capture thread. It must also report DDL on tables that are not
 * captured, because a rename can bring such a table into the filter. After a report, the reader must call
 * {@link Capture#schemaOf} again for the table.
 */
@ProviderType
public interface ColumnLineage {
    /** Returns whether a table may have hidden columns, in which case the reader must detect and report its renames. */
    boolean isTracked(TableId table);

    /** Reports that {@code table} has the columns of {@code original}, through a rename or as a copy of it. */
    void tableDerived(TableId original, TableId table);

    /** Reports renamed and dropped columns. Any other name that appears afterwards counts as a new column. */
    void columnsAltered(TableId table, ColumnChanges changes);

    /** Reports that a table was dropped, or that it no longer exists under this name. */
    void tableDropped(TableId table);

    /**
     * Reports a table's current columns, in order. If a hidden column is later missing without a reported rename or
     * drop, it is assumed to have been renamed.
     */
    void columnsObserved(TableId table, List<String> columns);
}
