package dev.cistern.api.filter;

import dev.cistern.api.model.TableId;
import org.osgi.annotation.versioning.ProviderType;

/** One pattern of a filter, for a table or for a column. Thread-safe. */
@ProviderType
public interface FilterPattern {
    /** As it was written. */
    String text();

    boolean matchesTable(TableId table);

    /** Whether its part for the table has no wildcard. */
    boolean namesOneTable();

    /** Whether its last part matches a name: a column's, or in a pattern for tables a table's. */
    boolean matchesName(String name);

    /** Its last part, without quotes. */
    String name();
}
