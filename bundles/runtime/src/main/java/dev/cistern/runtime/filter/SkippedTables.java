package dev.cistern.runtime.filter;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.common.memory.MemoryBudget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Remembers the tables whose changes were skipped although an earlier filter captured them. When such a table is included again,
 * its consumers have missed changes, and the log needs a gap. The reader's thread uses it.
 */
public final class SkippedTables {
    private static final String RULES = "rules:";
    private static final String TABLE = "table:";

    private final ReaderState state;
    private final List<TableFilter> formerFilters = new ArrayList<>();
    private final Set<TableId> judged = new HashSet<>();

    public SkippedTables(FilterEngine engine, FilterRules rules, ReaderState state) {
        this.state = state;
        String own = RULES + rules.include() + '\0' + rules.exclude();
        for (String key : state.keys(RULES)) {
            if (!key.equals(own)) {
                int separator = key.indexOf('\0');
                formerFilters.add(engine.compile(
                        FilterRules.ofTables(key.substring(RULES.length(), separator), key.substring(separator + 1))));
            }
        }
        state.put(own, new byte[0]);
    }

    public void skip(TableId table) {
        if (formerFilters.isEmpty() || !judged.add(table)) {
            return;
        }
        if (formerFilters.stream().anyMatch(filter -> filter.includes(table))) {
            state.put(
                    TABLE + table.namespace() + '\0' + table.table(),
                    TableDefinition.nameOnly(table).encode());
        }
        if (judged.size() > MemoryBudget.SHARED.cachedTables()) {
            judged.clear();
        }
    }

    /** Forgets and returns the skipped tables that are captured again. */
    public List<TableDefinition> takeIncluded(CapturedTables captured) {
        List<TableDefinition> included = new ArrayList<>();
        for (String key : state.keys(TABLE)) {
            TableDefinition table = TableDefinition.decode(state.get(key).orElseThrow());
            if (captured.contains(table.id())) {
                included.add(table);
                state.remove(key);
            }
        }
        return included;
    }
}
