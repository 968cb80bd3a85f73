package dev.cistern.runtime.filter;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.runtime.state.StateMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Remembers the tables whose changes were skipped although an earlier filter captured them. When such a table is
 * included again, its consumers have missed changes, so the log needs a gap. Only the reader's thread uses this class.
 */
public final class SkippedTables {
    private static final String RULES = "rules:";
    private static final String TABLE = "table:";

    private final ReaderState state;
    private final List<TableFilter> previousFilters = new ArrayList<>();
    private final Set<TableId> checked = new HashSet<>();

    public SkippedTables(FilterEngine engine, FilterRules rules, ReaderState state) {
        this.state = state;
        String currentRulesKey = RULES + rules.include() + '\0' + rules.exclude();
        for (String key : state.keys(RULES)) {
            if (!key.equals(currentRulesKey)) {
                int separator = key.indexOf('\0');
                previousFilters.add(engine.compile(
                        FilterRules.ofTables(key.substring(RULES.length(), separator), key.substring(separator + 1))));
            }
        }
        state.put(currentRulesKey, new byte[0]);
    }

    /** Records that a change of an excluded table was skipped. */
    public void skip(TableId table) {
        if (previousFilters.isEmpty() || !checked.add(table)) {
            return;
        }
        if (previousFilters.stream().anyMatch(filter -> filter.includes(table))) {
            state.put(
                    TABLE + StateMap.keyOf(table),
                    TableDefinition.nameOnly(table).encode());
        }
        if (checked.size() > MemoryBudget.SHARED.maxCachedTables()) {
            checked.clear();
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
