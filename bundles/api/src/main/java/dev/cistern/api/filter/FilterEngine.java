package dev.cistern.api.filter;

import org.osgi.annotation.versioning.ProviderType;

/** The service that compiles filters. */
@ProviderType
public interface FilterEngine {
    /**
     * Compiles the rules.
     *
     * @throws CisternException of kind {@code INVALID} if a pattern is malformed
     */
    TableFilter compile(FilterRules rules);
}
