package dev.cistern.api.filter;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import org.osgi.annotation.versioning.ProviderType;

/** Compiled rules. Thread-safe. */
@ProviderType
public interface TableFilter {
    /** Whether the table is wanted. The patterns are matched once per table, and the answer is remembered. */
    boolean includes(TableId table);

    /**
     * The table without its excluded columns.
     *
     * @throws CisternException if a column of the key is excluded
     */
    TableDefinition project(TableDefinition table);
}
