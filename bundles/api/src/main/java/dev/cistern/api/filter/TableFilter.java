package dev.cistern.api.filter;

import dev.cistern.api.model.TableId;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Compiled rules. Thread-safe. */
@ProviderType
public interface TableFilter {
    /** Whether the table is wanted. Recent answers are remembered, so asking for each change is cheap. */
    boolean includes(TableId table);

    /** The patterns of {@code include}. */
    List<FilterPattern> includePatterns();

    /** The patterns of {@code exclude.columns}. */
    List<FilterPattern> columnPatterns();
}
