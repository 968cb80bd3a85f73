package dev.cistern.itests.history;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Runs on the model the statements that the live contract sends through {@link StandInDriver}. It never commits by itself. */
final class ModelWriter {
    private static final Pattern WRITE = Pattern.compile(
            "(?s)((CREATE|ALTER|DROP|TRUNCATE) TABLE|INSERT|UPDATE|DELETE|SAVEPOINT|COMMIT|ROLLBACK)\\b.*");

    /** The stand-ins need no preparation to log a table or to hold a schema, and switch their logs as they fill. */
    private static final Pattern NEEDLESS =
            Pattern.compile(".*(ADD SUPPLEMENTAL LOG|DATA CAPTURE CHANGES|CREATE DATABASE|ADMIN_CMD|SWITCH LOGFILE).*");

    private static final Pattern UNKNOWN_TYPE = Pattern.compile(
            "CREATE TABLE .*, val (?!(INT|INTEGER|DECIMAL\\(.*|VARCHAR\\(\\d+\\)|CLOB|DOUBLE|TIMESTAMP\\(6\\))\\)$).*");

    private final Model model;
    private Statement statement;

    ModelWriter(Model model) {
        this.model = model;
    }

    /** Returns false, and does nothing, if the statement is not one of the contract. */
    boolean execute(String vendorSql, List<Object> parameters, Consumer<Object[]> rows) throws SQLException {
        if (vendorSql.startsWith("SELECT id, val FROM")) {
            model.query(vendorSql, parameters).forEach(rows);
            return true;
        }
        if (NEEDLESS.matcher(vendorSql).matches()) {
            return true;
        }
        if (!WRITE.matcher(vendorSql).matches()) {
            return false;
        }
        String sql = vendorSql
                .replaceAll(" ON ROLLBACK RETAIN CURSORS| IMMEDIATE$", "")
                .replaceAll("CLOB\\(1M\\)|MEDIUMTEXT", "CLOB")
                .replace("NUMBER(9)", "INT")
                .replace("DATETIME(6)", "TIMESTAMP(6)");
        if (UNKNOWN_TYPE.matcher(sql).matches()) {
            throw new SQLException("The stand-in does not have this type");
        }
        for (Object text : parameters) {
            sql = sql.replaceFirst("\\?", "'" + text.toString().replace("'", "''") + "'");
        }
        if (statement == null) {
            Connection session = model.connect();
            session.setAutoCommit(false);
            statement = session.createStatement();
        }
        statement.execute(sql);
        return true;
    }
}
