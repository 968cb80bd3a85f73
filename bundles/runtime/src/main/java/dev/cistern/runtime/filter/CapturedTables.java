package dev.cistern.runtime.filter;

import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableId;

/** The tables that a store captures. Thread-safe. */
public record CapturedTables(TableFilter filter) {
    public boolean contains(TableId table) {
        return filter.includes(table) && !isBookkeeping(table.table()) && !isRepackWork(table);
    }

    /**
     * A JDBC sink keeps its position in these tables. Capturing them would feed each of the sink's commits back to it.
     */
    private static boolean isBookkeeping(String table) {
        return table.equals("cistern_positions") || table.startsWith("cistern_seen_");
    }

    /**
     * The work tables of pg_repack hold whole rows of other tables, including hidden columns, under names that no
     * pattern can foresee.
     */
    private static boolean isRepackWork(TableId table) {
        return "repack".equals(table.schema()) && table.table().matches("(table|log)_\\d+");
    }
}
