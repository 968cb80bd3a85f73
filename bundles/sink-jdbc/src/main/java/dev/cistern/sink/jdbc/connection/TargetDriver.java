package dev.cistern.sink.jdbc.connection;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** The part of a dialect that {@link TargetConnection} needs: how to use the JDBC driver for one target. */
public interface TargetDriver {
    TargetProduct product();

    TargetAddress address();

    Connection connect() throws SQLException;

    /** Closes a connection at once, from any thread. */
    void abort(Connection connection) throws SQLException;

    /** Configures a new session so that the server refuses values instead of changing them, and reads times as UTC. */
    void initSession(TargetConnection connection) throws SQLException;

    /** Binds a statement's parameters, which are values as {@code TargetValues} describes them. */
    void bind(PreparedStatement statement, List<Object> values) throws SQLException;
}
