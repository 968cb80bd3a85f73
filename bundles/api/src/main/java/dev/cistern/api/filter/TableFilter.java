package dev.cistern.api.filter;

import dev.cistern.api.model.TableId;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The compiled form of {@link FilterRules}. Thread-safe. */
@ProviderType
public interface TableFilter {
    /** Includes every table. It needs no {@link FilterEngine}. */
    TableFilter EVERYTHING = new TableFilter() {
        @Override
        public boolean includes(TableId table) {
            return true;
        }

        @Override
        public List<FilterPattern> includePatterns() {
            return List.of();
        }

        @Override
        public List<FilterPattern> columnPatterns() {
            return List.of();
        }
    };

    /** Returns whether the filter includes a table. Results are cached, so calling this for each change is cheap. */
    boolean includes(TableId table);

    /** Returns the patterns of the {@code include} setting. */
    List<FilterPattern> includePatterns();

    /** Returns the patterns of the {@code exclude.columns} setting. */
    List<FilterPattern> columnPatterns();
}
