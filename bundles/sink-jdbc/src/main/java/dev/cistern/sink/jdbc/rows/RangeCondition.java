package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.RemovedRows;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Writes the SQL condition for the rows that DDL has removed. */
public final class RangeCondition {
    private RangeCondition() {}

    /** Empty if there are no ranges, or if a bound is not an ordinary number or time. */
    public static Optional<RemovedRows> of(Dialect dialect, TableDefinition table, List<RemovedRange> ranges) {
        StringJoiner anyRange = new StringJoiner(" OR ", "(", ")");
        for (RemovedRange range : ranges) {
            Column column = table.columns().get(range.column());
            String name = dialect.quote(column.name());
            StringJoiner condition = new StringJoiner(" AND ").add(name + " IS NOT NULL");
            for (int bound = 0; bound < 2; bound++) {
                if (!range.bounds().isAbsent(bound)) {
                    Optional<String> value = FillTexts.textOf(dialect, column, range.bounds(), bound);
                    if (value.isEmpty()) {
                        return Optional.empty();
                    }
                    condition.add(name
                            + (bound == 0 ? " >= " : " < ")
                            + (range.hasIntegers(table) ? value.get() : "'" + value.get() + "'"));
                }
            }
            anyRange.add(condition.toString());
        }
        return ranges.isEmpty()
                ? Optional.empty()
                : Optional.of(new RemovedRows(anyRange.toString(), undecided(dialect, table, ranges.get(0))));
    }

    /** The dates that are {@linkplain RemovedRange#decides not in the calendar}. Only MySQL, which has no schemas, logs any. */
    private static Optional<String> undecided(Dialect dialect, TableDefinition table, RemovedRange range) {
        if (range.hasIntegers(table) || table.id().schema() != null) {
            return Optional.empty();
        }
        String condition = dialect.product().supportsZeroDates()
                ? "(YEAR(%1$s) > 0 AND DAYOFMONTH(%1$s) BETWEEN 1 AND DAYOFMONTH(LAST_DAY(%1$s))) IS NOT TRUE"
                : "%s IS NULL";
        return Optional.of(condition.formatted(
                dialect.quote(table.columns().get(range.column()).name())));
    }
}
