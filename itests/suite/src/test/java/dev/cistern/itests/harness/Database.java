package dev.cistern.itests.harness;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A source or target database, behind the operations that vendor-neutral tests need. A namespace is a database in MySQL
 * and a schema elsewhere.
 */
public interface Database {
    int port();

    Connection connect() throws SQLException;

    /** Returns mutable settings for a store that captures one namespace, using an account with minimal privileges. */
    Map<String, String> storeSettings(String namespace);

    /** Drops the namespace if it exists, and creates it empty. */
    void recreate(String namespace);

    List<String> tables(String namespace);

    /**
     * Returns a table's rows, with each value in the form that {@link Replica} uses, so that the two can be compared.
     */
    List<Map<String, Object>> select(String namespace, String table);

    /** Runs statements on one connection. */
    default void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs a query and returns its rows, with every value as text. */
    default List<List<String>> query(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getString(i));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
