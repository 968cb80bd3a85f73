package dev.cistern.itests.oceanbase;

import dev.cistern.itests.history.Model;
import dev.cistern.itests.history.ModelTable;
import dev.cistern.itests.history.SqlEndpoint;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Answers the queries that snapshots send to a MySQL tenant. */
record TenantSql(Model model, LongSupplier currentScn) implements SqlEndpoint.StatementHandler {
    @Override
    public void execute(String sql, List<Object> parameters, Consumer<Object[]> rows) throws SQLException {
        if (!sql.startsWith("SET ")) {
            query(sql, parameters).forEach(rows);
        }
    }

    private List<Object[]> query(String sql, List<Object> parameters) throws SQLException {
        if (sql.contains("current_scn()")) {
            return List.<Object[]>of(new Object[] {currentScn.getAsLong()});
        }
        if (sql.contains("information_schema.TABLES")) {
            return model.tables().stream()
                    .map(table -> new Object[] {table.schema(), table.name(), 0})
                    .toList();
        }
        if (sql.contains("information_schema.")) {
            return model.table((String) parameters.get(0), (String) parameters.get(1)).stream()
                    .flatMap(table -> table.columns().stream())
                    .limit(sql.contains("KEY_COLUMN_USAGE") ? 1 : Long.MAX_VALUE)
                    .map(TenantSql::describe)
                    .toList();
        }
        synchronized (model) {
            // Only a read as of an SCN waits for commits that are logged.
            if (sql.contains(" AS OF SNAPSHOT ")) {
                model.awaitVisibility();
            }
            List<Object[]> rows = model.query(
                    sql.replaceAll(" AS OF SNAPSHOT \\d+", "").replaceAll("CAST\\((`\\w+`) AS CHAR\\)", "$1"),
                    parameters);
            rows.forEach(row ->
                    Arrays.setAll(row, i -> row[i] instanceof LocalDateTime ? MessageWriter.text(row[i]) : row[i]));
            return rows;
        }
    }

    private static Object[] describe(ModelTable.Column column) {
        String type = switch (column.type()) {
            case Types.INTEGER -> "int";
            case Types.DECIMAL, Types.NUMERIC -> "decimal";
            case Types.DOUBLE -> "double";
            case Types.TIMESTAMP -> "datetime";
            case Types.CLOB -> "text";
            case Types.VARCHAR -> "varchar";
            default -> "varbinary";
        };
        return new Object[] {
            column.name(),
            type,
            type.matches("text|varchar") ? "utf8mb4" : null,
            type,
            "YES",
            column.length(),
            column.scale()
        };
    }
}
