package dev.cistern.api.filter;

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
}
