package dev.cistern.api.filter;

import dev.cistern.api.model.TableId;
import org.osgi.annotation.versioning.ProviderType;

/** One dotted pattern of a filter: {@code namespace.table} or {@code namespace.table.column}. Thread-safe. */
@ProviderType
public interface FilterPattern {
    /** Returns the pattern as the user wrote it. */
    String text();

    /** Returns whether the namespace and table parts match a table. */
    boolean matchesTable(TableId table);

    /** Returns whether the table part has no wildcard. */
    boolean hasLiteralTableName();

    /** Returns whether the last part matches a name: a column's for a column pattern, and otherwise a table's. */
    boolean matchesLastPart(String name);

    /** Returns the last part, without quotes. */
    String lastPart();
}
