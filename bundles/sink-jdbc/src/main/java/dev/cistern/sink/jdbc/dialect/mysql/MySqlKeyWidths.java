package dev.cistern.sink.jdbc.dialect.mysql;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Redistributes the 3,072 bytes of an InnoDB key among its string columns, according to their longest values. A resized
 * column keeps the comment with its original type. The sink then treats the width as a user's choice and does not
 * revert it.
 */
final class MySqlKeyWidths {

    private MySqlKeyWidths() {}

    /**
     * Returns the new type of each string column in the key; empty if the existing rows and a new row of the given
     * lengths cannot all fit.
     */
    static Map<TargetColumn, String> redistribute(
            TargetConnection connection, Dialect dialect, TargetTable table, Map<String, Integer> lengths)
            throws SQLException {
        Map<TargetColumn, Integer> needed = new LinkedHashMap<>();
        long spareBytes = 0;
        for (TargetColumn column : table.columns()) {
            if (table.key().contains(column.name()) && column.createdAs().isPresent() && column.maxLength() >= 0) {
                String query = "SELECT MAX(CHAR_LENGTH(" + dialect.quote(column.name()) + ")) FROM "
                        + dialect.quote(table.name());
                int longest = Math.max(
                        connection.queryOne(query, row -> row.getInt(1)), lengths.getOrDefault(column.name(), 0));
                needed.put(column, longest);
                spareBytes += (long) (column.maxLength() - longest) * bytesPerUnit(column);
            }
        }
        Map<TargetColumn, String> types = new LinkedHashMap<>();
        long share = spareBytes / Math.max(1, needed.size());
        if (spareBytes >= 0) {
            needed.forEach((column, longest) -> types.put(
                    column,
                    column.type().replaceFirst("\\d+", String.valueOf(longest + share / bytesPerUnit(column)))));
        }
        return types;
    }

    private static int bytesPerUnit(TargetColumn column) {
        return column.type().startsWith("varbinary") ? 1 : MySqlTypes.BYTES_PER_CHARACTER;
    }
}
