package dev.cistern.api.reader;

import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.TableId;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Where a reader reports DDL, so that an excluded column stays hidden under a new name. It reports DDL on tables that are not
 * captured too, since those can be renamed into the filter. After a report, it asks {@link Capture#schemaOf} again.
 */
@ProviderType
public interface ColumnLineage {
    /** Whether a table may have hidden columns, so that its renames must be noticed. */
    boolean follows(TableId table);

    /** A table has been renamed, or made with the columns of another. */
    void inherited(TableId original, TableId table);

    /** Columns have been renamed or dropped, and any other new name is a new column. */
    void altered(TableId table, ColumnChanges changes);

    void dropped(TableId table);

    /** A table has these columns, in this order. A hidden one that vanishes later without a report counts as renamed. */
    void observed(TableId table, List<String> columns);
}
