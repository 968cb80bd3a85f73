package dev.cistern.itests.harness;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A source, as the checks that every reader must pass see it. */
public interface Database {
    int port();

    Connection connect() throws SQLException;

    /** The settings of a store that captures one namespace with the least privileges. */
    Map<String, String> storeSettings(String namespace);

    /** Makes an empty database or schema. */
    void recreate(String namespace);

    List<String> tables(String namespace);

    /** A table's rows, with each value as {@link Replica} holds it. */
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

    /** A query's rows as text. */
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
