package dev.cistern.itests.history;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.itests.harness.Await;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The database behind every stand-in. H2 executes the SQL and answers queries. This class reports each change as a
 * {@link ModelEvent}, which the stand-in encodes in its vendor's log format.
 *
 * <p>Statements run one at a time under this object's lock. Concurrent transactions must therefore touch different
 * rows, or one would wait for a row lock that the other cannot release.
 */
public final class Model implements AutoCloseable {
    private static final Pattern DDL = Pattern.compile(
            "(?s)(CREATE|ALTER|DROP|TRUNCATE) TABLE (?:IF NOT EXISTS )?(\\w+)\\.(\\w+)(?: RENAME TO (\\w+))?.*");

    private final String url;
    private final Connection adminConnection;
    private final Consumer<ModelEvent> log;
    private final Map<String, ModelTable> tables = new LinkedHashMap<>();
    private final Map<List<Object>, Long> rowIds = new HashMap<>();
    private final List<ModelEvent.Commit> commits = new ArrayList<>();
    private long lastNumber;
    private boolean invisibleCommit;

    /** Creates an empty database in one of H2's compatibility modes, such as "Oracle". */
    public Model(String mode, Consumer<ModelEvent> log) {
        this.log = log;
        url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DATABASE_TO_LOWER=TRUE;MODE=" + mode;
        adminConnection = Await.unchecked(this::open);
    }

    /** Opens a connection that supports only plain statements, and returns no result sets. */
    public Connection connect() throws SQLException {
        return new ModelSession(this, open()).asConnection();
    }

    public synchronized List<ModelTable> tables() {
        return List.copyOf(tables.values());
    }

    public synchronized Optional<ModelTable> table(String schema, String name) {
        return Optional.ofNullable(tables.get(schema + "." + name));
    }

    public synchronized List<ModelEvent.Commit> commits() {
        return List.copyOf(commits);
    }

    /** Returns the committed rows of a table, or only the row with the given key. */
    public synchronized List<List<Object>> rows(ModelTable table, Object... key) {
        return Await.unchecked(() -> {
            String where =
                    key.length == 0 ? "" : " WHERE " + table.columns().get(0).name() + " = '" + key[0] + "'";
            try (Statement statement = adminConnection.createStatement();
                    ResultSet result = statement.executeQuery("SELECT * FROM " + table + where)) {
                List<List<Object>> rows = new ArrayList<>();
                while (result.next()) {
                    Object[] row = new Object[table.columns().size()];
                    for (int i = 0; i < row.length; i++) {
                        row[i] = result.getObject(i + 1);
                    }
                    rows.add(toPlainValues(row));
                }
                return rows;
            }
        });
    }

    /** Runs a query on the rows that are visible now. */
    public synchronized List<Object[]> query(String sql, List<Object> parameters) throws SQLException {
        return SqlEndpoint.run(adminConnection, sql, parameters.toArray());
    }

    /** Whether the last commit is logged but not yet visible; see {@link ModelSession#LOG_COMMIT}. */
    public synchronized boolean hasInvisibleCommit() {
        return invisibleCommit;
    }

    /** Waits, without the lock, until every logged commit is visible. */
    public synchronized void awaitVisibility() {
        while (invisibleCommit) {
            Await.unchecked(() -> {
                wait();
                return this;
            });
        }
    }

    synchronized void setInvisibleCommit(boolean invisible) {
        invisibleCommit = invisible;
        notifyAll();
    }

    @Override
    public void close() throws SQLException {
        adminConnection.close();
    }

    long nextNumber() {
        return ++lastNumber;
    }

    void emit(ModelEvent event) {
        if (event instanceof ModelEvent.Commit commit) {
            commits.add(commit);
        } else if (event instanceof ModelEvent.Undo undo) {
            move(
                    undo.change().table(),
                    undo.change().after(),
                    undo.change().before(),
                    undo.change().rowId());
        }
        log.accept(event);
    }

    ModelEvent.Change change(long transaction, String name, Object[] oldRow, Object[] newRow) throws SQLException {
        ModelTable table = tables.get(name);
        List<Object> before = toPlainValues(oldRow);
        List<Object> after = toPlainValues(newRow);
        long rowId = before == null ? nextNumber() : rowIds.get(List.of(table.id(), before.get(0)));
        move(table, before, after, rowId);
        return new ModelEvent.Change(transaction, table, rowId, before, after);
    }

    /** Runs the statement and returns true if it is DDL on a table. Otherwise does nothing and returns false. */
    boolean runIfDdl(String sql) throws SQLException {
        Matcher ddl = DDL.matcher(sql);
        if (!ddl.matches()) {
            return false;
        }
        String schema = ddl.group(2);
        ModelTable before = tables.get(schema + "." + ddl.group(3));
        if (before != null && sql.contains("IF NOT EXISTS")) {
            return true;
        }
        ModelTable after = null;
        try (Statement statement = adminConnection.createStatement()) {
            statement.execute("CREATE SCHEMA IF NOT EXISTS " + schema);
            if (before != null) {
                statement.execute("DROP TRIGGER " + schema + ".watch" + before.id());
                tables.remove(before.toString());
            }
            statement.execute(sql);
            if (!ddl.group(1).equals("DROP")) {
                String name = requireNonNullElse(ddl.group(4), ddl.group(3));
                after = new ModelTable(
                        before == null ? (int) nextNumber() : before.id(),
                        schema,
                        name,
                        columns(statement, schema + "." + name));
                tables.put(after.toString(), after);
                statement.execute(
                        "CREATE TRIGGER " + schema + ".watch" + after.id() + " AFTER INSERT, UPDATE, DELETE ON " + after
                                + " FOR EACH ROW CALL '" + ModelSession.RowTrigger.class.getName() + "'");
            }
        }
        ModelEvent event =
                new ModelEvent.Ddl(nextNumber(), before, after, ddl.group(1).equals("TRUNCATE"));
        emit(event);
        emit(new ModelEvent.Commit(event.transaction(), Instant.now(), List.of(event)));
        return true;
    }

    private Connection open() throws SQLException {
        return new org.h2.Driver().connect(url, new Properties());
    }

    private void move(ModelTable table, List<Object> from, List<Object> to, long rowId) {
        if (from != null) {
            rowIds.remove(List.of(table.id(), from.get(0)));
        }
        if (to != null) {
            rowIds.put(List.of(table.id(), to.get(0)), rowId);
        }
    }

    private static List<ModelTable.Column> columns(Statement statement, String table) throws SQLException {
        ResultSetMetaData metadata = statement
                .executeQuery("SELECT * FROM " + table + " WHERE FALSE")
                .getMetaData();
        List<ModelTable.Column> columns = new ArrayList<>();
        for (int i = 1; i <= metadata.getColumnCount(); i++) {
            columns.add(new ModelTable.Column(
                    metadata.getColumnName(i),
                    metadata.getColumnType(i),
                    metadata.getPrecision(i),
                    metadata.getScale(i)));
        }
        return columns;
    }

    private static List<Object> toPlainValues(Object[] row) throws SQLException {
        if (row == null) {
            return null;
        }
        List<Object> values = new ArrayList<>();
        for (Object value : row) {
            values.add(
                    value instanceof Clob text
                            ? text.getSubString(1, (int) text.length())
                            : value instanceof Timestamp time ? time.toLocalDateTime() : value);
        }
        return values;
    }
}
