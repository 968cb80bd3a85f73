package dev.cistern.api.filter;

import dev.cistern.api.model.TableId;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The compiled form of {@link FilterRules}. Thread-safe. */
@ProviderType
public interface TableFilter {
    /** Returns whether the filter includes a table. Results are cached, so calling this for each change is cheap. */
    boolean includes(TableId table);

    /** Returns the patterns of the {@code include} setting. */
    List<FilterPattern> includePatterns();

    /** Returns the patterns of the {@code exclude.columns} setting. */
    List<FilterPattern> columnPatterns();
}
