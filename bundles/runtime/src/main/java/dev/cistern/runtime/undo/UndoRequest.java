package dev.cistern.runtime.undo;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableId;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The changes to undo, and what the store knows of their tables.
 *
 * @param tables the compiled form of the query's tables
 * @param notExcluded the tables into which a cascade is undone, even if the query does not include them
 * @param captured the tables that the store captures
 * @param incomplete the kept tables that may differ from the source now
 */
public record UndoRequest(
        RecordQuery query,
        TableFilter tables,
        Predicate<TableId> notExcluded,
        Predicate<TableId> captured,
        Set<TableId> incomplete) {
    static final String NARROW_REMEDY = "Narrow the range, or leave the table out with exclude";

    static CisternException refusal(TableId table, String cause) {
        return CisternException.conflict(
                "The changes of " + table + " cannot be undone, because " + cause, NARROW_REMEDY);
    }
}
