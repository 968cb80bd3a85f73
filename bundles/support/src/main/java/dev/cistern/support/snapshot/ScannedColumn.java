package dev.cistern.support.snapshot;

import dev.cistern.api.model.CellWriter;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * How a snapshot reads one column.
 *
 * @param expression what the query selects
 * @param readsLast whether the driver can read the value only after all others
 */
public record ScannedColumn(String expression, ValueReader reader, boolean readsLast) {
    /** Writes the one cell of a selected value, exactly as capture writes it. */
    @FunctionalInterface
    public interface ValueReader {
        void read(ResultSet row, int index, CellWriter cell) throws SQLException;
    }
}
