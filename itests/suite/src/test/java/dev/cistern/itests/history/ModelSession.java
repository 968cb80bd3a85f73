package dev.cistern.itests.history;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.h2.api.Trigger;

/**
 * One connection to a {@link Model}. It tracks the open transaction's changes and savepoints, so that a rollback can
 * emit an undo event for each change.
 */
public final class ModelSession {
    /** A statement that logs the commit, which becomes visible only at the next COMMIT. No other session may commit in between. */
    public static final String LOG_COMMIT = "LOG COMMIT";

    private static final ThreadLocal<ModelSession> RUNNING = new ThreadLocal<>();

    private final Model model;
    private final Connection h2;
    private final List<ModelEvent.Change> changes = new ArrayList<>();
    private final Map<String, Integer> savepoints = new HashMap<>();
    private long transaction;
    private boolean autoCommit = true;
    private boolean begun;

    /** The trigger through which H2 reports each changed row to the session that is running on the current thread. */
    public static final class RowTrigger implements Trigger {
        private String table;

        @Override
        public void init(Connection connection, String schema, String trigger, String name, boolean before, int type) {
            table = schema + "." + name;
        }

        @Override
        public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
            RUNNING.get().recordChange(table, before, after);
        }
    }

    ModelSession(Model model, Connection h2) throws SQLException {
        this.model = model;
        this.h2 = h2;
        h2.setAutoCommit(false);
    }

    Connection asConnection() {
        Statement statement = proxy(
                Statement.class,
                (self, method, arguments) -> method.getName().equals("close") ? null : run((String) arguments[0]));
        return proxy(Connection.class, (self, method, arguments) -> {
            switch (method.getName()) {
                case "createStatement" -> {
                    return statement;
                }
                case "setAutoCommit" -> autoCommit = (Boolean) arguments[0];
                case "commit" -> run("COMMIT");
                case "rollback" -> run("ROLLBACK");
                case "close" -> {
                    run("ROLLBACK");
                    h2.close();
                }
                default -> method.invoke(h2, arguments);
            }
            return null;
        });
    }

    private boolean run(String sql) throws SQLException {
        synchronized (model) {
            if (sql.equals("BEGIN")) {
                begun = true;
            } else if (sql.equals(LOG_COMMIT)) {
                model.setInvisibleCommit(transaction != 0);
                end(new ModelEvent.Commit(transaction, Instant.now(), List.copyOf(changes)));
            } else if (!model.runIfDdl(sql)) {
                int before = changes.size();
                RUNNING.set(this);
                try (Statement statement = h2.createStatement()) {
                    statement.execute(sql);
                    trackTransaction(sql);
                } catch (SQLException e) {
                    undoTo(before);
                    throw e;
                }
            }
            return false;
        }
    }

    private void trackTransaction(String sql) throws SQLException {
        String lastWord = sql.substring(sql.lastIndexOf(' ') + 1);
        if (sql.startsWith("SAVEPOINT")) {
            savepoints.put(lastWord, changes.size());
        } else if (sql.startsWith("ROLLBACK TO")) {
            undoTo(savepoints.get(lastWord));
        } else if (sql.equals("ROLLBACK")) {
            undoTo(0);
            end(new ModelEvent.Rollback(transaction));
        } else if (sql.equals("COMMIT") || (autoCommit && !begun)) {
            h2.commit();
            model.setInvisibleCommit(false);
            end(new ModelEvent.Commit(transaction, Instant.now(), List.copyOf(changes)));
        }
    }

    private void recordChange(String table, Object[] before, Object[] after) throws SQLException {
        transaction = transaction == 0 ? model.nextNumber() : transaction;
        ModelEvent.Change change = model.change(transaction, table, before, after);
        changes.add(change);
        model.emit(change);
    }

    private void undoTo(int count) {
        while (changes.size() > count) {
            model.emit(new ModelEvent.Undo(changes.remove(changes.size() - 1)));
        }
    }

    private void end(ModelEvent outcome) {
        if (transaction != 0) {
            model.emit(outcome);
        }
        transaction = 0;
        begun = false;
        changes.clear();
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
