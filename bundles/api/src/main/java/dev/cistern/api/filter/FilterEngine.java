package dev.cistern.api.filter;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The service that compiles filters. Thread-safe. */
@ProviderType
public interface FilterEngine {
    /**
     * Parses the rules' patterns into a filter.
     *
     * @throws CisternException of kind {@code INVALID} if a pattern is malformed
     */
    TableFilter compile(FilterRules rules);

    /**
     * Parses patterns for {@code namespace.table.column}.
     *
     * @throws CisternException of kind {@code INVALID}, which names the setting, if a pattern is malformed
     */
    List<FilterPattern> columnPatterns(String setting, String patterns);
}
