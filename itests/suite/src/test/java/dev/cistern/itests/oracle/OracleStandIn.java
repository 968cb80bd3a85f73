package dev.cistern.itests.oracle;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelTable;
import dev.cistern.itests.history.SqlEndpoint;
import dev.cistern.itests.history.StandIn;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A pluggable database with LogMiner, as far as its documentation goes. H2 evaluates the queries on its views. */
public final class OracleStandIn extends StandIn {
    private static final int GROUPS = 3;
    private static final int PIECE = 4000;
    private static final Pattern LOOKUP =
            Pattern.compile("SELECT \"(\\w+)\" FROM \"(\\w+)\"\\.\"(\\w+)\"( AS OF SCN \\?)? WHERE \"id\" = \\?");

    final RedoWriter redo;

    /** The next statement that holds a key fails with that error. */
    final Map<String, Integer> failures = new ConcurrentHashMap<>();

    private final Connection views = SqlEndpoint.catalogue("Oracle", "stand-ins/oracle.sql");
    private final Map<Long, ModelEvent.Commit> commitsByScn = new TreeMap<>();
    private final Set<Integer> deleted = new HashSet<>();
    private final AtomicInteger mining = new AtomicInteger();
    private volatile int mostMiners;
    private volatile int rowsPerSecond = Integer.MAX_VALUE;

    public OracleStandIn(long seed, int threads, int rowsPerLog) {
        super("Oracle");
        redo = new RedoWriter(seed, threads, rowsPerLog, this::listLogs);
        listLogs();
    }

    /** Makes each mining session as slow as a real one. */
    public void throttle(int rate) {
        rowsPerSecond = rate;
    }

    @Override
    public Map<String, String> storeSettings(String namespace) {
        return new HashMap<>(Map.of(
                "url",
                "oracle://127.0.0.1:" + port() + "/sales",
                "user",
                "c##cdc",
                "password",
                PASSWORD,
                "include",
                namespace + ".*",
                "poll.interval",
                "30ms",
                "driver.folder",
                SqlEndpoint.driverFolder().toString()));
    }

    /** The most files that were mined at once since the last call. */
    int mostMiners() {
        int most = mostMiners;
        mostMiners = 0;
        return most;
    }

    /** Changes what the views show. */
    void alter(String sql) {
        synchronized (model) {
            Await.unchecked(() -> SqlEndpoint.run(views, sql));
        }
    }

    void switchLogs(int times) {
        synchronized (model) {
            IntStream.range(0, times).forEach(unused -> redo.switchLog(1));
        }
    }

    /** Deletes the first thread's archived logs, or brings them back. */
    void deleteArchives(boolean gone) {
        synchronized (model) {
            deleted.clear();
            IntStream.range(1, gone ? redo.current(1).sequence() : 0).forEach(deleted::add);
            listLogs();
        }
    }

    @Override
    protected void log(ModelEvent event) {
        redo.write(event);
        if (event instanceof ModelEvent.Commit commit) {
            commitsByScn.put(redo.scn, commit);
        } else if (event instanceof ModelEvent.Ddl ddl) {
            define(ddl);
        }
    }

    @Override
    protected void serve(Socket socket) throws IOException, ClassNotFoundException {
        Map<String, String> session = new HashMap<>();
        SqlEndpoint.serve(socket.getInputStream(), socket.getOutputStream(), error(1017), (sql, parameters, rows) -> {
            for (String key : failures.keySet()) {
                Integer code = sql.contains(key) ? failures.remove(key) : null;
                if (code != null) {
                    throw error(code);
                }
            }
            if (sql.startsWith("ALTER SESSION")) {
                session.merge("settings", sql, String::concat);
            } else if (sql.contains("DBMS_LOGMNR")) {
                if (!session.get("settings").contains("CDB$ROOT") || sql.contains("COMMITTED_DATA_ONLY")) {
                    throw error(65040);
                }
                session.put(
                        sql.replaceFirst("(?s).*DBMS_LOGMNR\\.(\\w+)[(;].*", "$1"),
                        parameters.isEmpty() ? "" : (String) parameters.get(0));
            } else if (sql.contains("V$LOGMNR_CONTENTS")) {
                if (session.remove("START_LOGMNR") == null) {
                    throw error(1306);
                }
                send(contents(session.get("ADD_LOGFILE"), sql, parameters), rows);
            } else {
                query(sql, parameters).forEach(rows);
            }
        });
    }

    private void send(List<Object[]> mined, Consumer<Object[]> rows) throws SQLException {
        mostMiners = Math.max(mostMiners, mining.incrementAndGet());
        try {
            for (int i = 0; i < mined.size(); i++) {
                if (i % 100 == 0) {
                    Await.pause(Duration.ofMillis(100_000 / rowsPerSecond));
                }
                rows.accept(mined.get(i));
                // An online log is overwritten under the reader.
                if (i == mined.size() - 2 && i > 30 && failures.remove("near the end") != null) {
                    throw error(310);
                }
            }
        } finally {
            mining.decrementAndGet();
        }
    }

    private List<Object[]> query(String sql, List<Object> parameters) throws SQLException {
        synchronized (model) {
            Matcher lookup = LOOKUP.matcher(sql);
            if (lookup.matches()) {
                return lookUp(lookup, parameters);
            }
            SqlEndpoint.run(views, "UPDATE V$DATABASE SET CURRENT_SCN = ?", redo.scn);
            SqlEndpoint.run(views, "UPDATE V$THREAD SET LAST_REDO_CHANGE# = ?", redo.scn);
            SqlEndpoint.run(views, "DELETE FROM GV$TRANSACTION");
            redo.openSince().forEach(scn -> SqlEndpoint.insert(views, "GV$TRANSACTION", scn));
            String forH2 = sql.replace("SYS_CONTEXT('USERENV', 'CON_NAME')", "'" + RedoWriter.CONTAINER + "'")
                    .replace(
                            "SYSDATE",
                            "TIMESTAMP '"
                                    + Timestamp.valueOf(
                                            LocalDateTime.now(RedoWriter.CLOCK).withNano(0)) + "'")
                    .replace("TO_CHAR(SYSTIMESTAMP, 'TZH:TZM')", "'" + RedoWriter.CLOCK + "'");
            return SqlEndpoint.run(views, forH2, parameters.toArray());
        }
    }

    private List<Object[]> lookUp(Matcher lookup, List<Object> parameters) throws SQLException {
        ModelTable table = model.table(lookup.group(2), lookup.group(3)).orElseThrow(() -> error(942));
        long asOf = lookup.group(4) == null ? redo.scn : (Long) parameters.get(0);
        Object key = ((Long) parameters.get(parameters.size() - 1)).intValue();
        List<Object[]> found = new ArrayList<>();
        commitsByScn.forEach((scn, commit) -> commit.survivors().forEach(event -> {
            if (scn <= asOf
                    && event instanceof ModelEvent.Change change
                    && change.table().id() == table.id()) {
                if (change.before() != null && change.before().get(0).equals(key)) {
                    found.clear();
                }
                if (change.after() != null && change.key().equals(key)) {
                    found.add(new Object[] {change.after().get(change.table().indexOf(lookup.group(1)))});
                }
            }
        }));
        return found;
    }

    private List<Object[]> contents(String file, String sql, List<Object> parameters) throws SQLException {
        synchronized (model) {
            String[] name = file.split("[_.]");
            int number = Integer.parseInt(name[2]);
            // An online file holds whichever log was last written to it.
            RedoWriter.Log log = redo.threads.get(Integer.parseInt(name[1]) - 1).stream()
                    .filter(one ->
                            name[0].equals("redo") ? one.sequence() % GROUPS == number : one.sequence() == number)
                    .reduce((older, newer) -> newer)
                    .orElseThrow();
            SqlEndpoint.run(views, "TRUNCATE TABLE V$LOGMNR_CONTENTS");
            for (int i = 0; i < log.rows().size(); i++) {
                list(log, i);
            }
            return SqlEndpoint.run(views, sql, parameters.toArray());
        }
    }

    private void list(RedoWriter.Log log, int index) {
        RedoWriter.Row row = log.rows().get(index);
        ModelTable then = row.table();
        ModelTable today = then == null
                ? null
                : model.tables().stream()
                        .filter(table -> table.id() == then.id())
                        .findFirst()
                        .orElse(null);
        String owner = row.code() == 5 ? then.schema() : today == null ? "UNKNOWN" : today.schema();
        boolean named = today != null && today.columns().equals(then.columns());
        String sql = row.sql()
                .apply(new RedoText(
                        then,
                        "\"" + owner + "\".\"" + (today == null ? "OBJ# " + row.object() : today.name()) + "\"",
                        named));
        boolean placed = row.code() != 36 || index % 2 == 0;
        int at = 0;
        do {
            String piece = sql == null ? null : sql.substring(at, Math.min(sql.length(), at + PIECE));
            at += PIECE;
            SqlEndpoint.insert(
                    views,
                    "V$LOGMNR_CONTENTS",
                    row.scn(),
                    row.time().withNano(0),
                    7,
                    row.slot(),
                    row.sequence(),
                    row.code(),
                    row.undo() ? 1 : 0,
                    owner,
                    row.rowId(),
                    placed ? log.sequence() : 0,
                    placed ? 2 + index / 3 : 0,
                    placed ? 16 + index % 3 * 100 : 0,
                    row.object(),
                    piece,
                    sql != null && at < sql.length() ? 1 : 0,
                    row.code() == 5 ? "USER DDL (PlSql=0 RecDep=0)" : null,
                    named ? 0 : 2,
                    row.container());
        } while (sql != null && at < sql.length());
    }

    private void listLogs() {
        List.of("V$LOG", "V$LOGFILE", "V$ARCHIVED_LOG", "V$THREAD").forEach(view -> alter("DELETE FROM " + view));
        for (List<RedoWriter.Log> logs : redo.threads) {
            int thread = logs.get(0).thread();
            SqlEndpoint.insert(views, "V$THREAD", thread, "OPEN", "PUBLIC", logs.size(), 1, 0, 0);
            for (RedoWriter.Log log : logs) {
                int age = logs.size() - log.sequence();
                if (age < GROUPS) {
                    int group = thread * 10 + log.sequence() % GROUPS;
                    SqlEndpoint.insert(
                            views,
                            "V$LOG",
                            group,
                            thread,
                            log.sequence(),
                            age == 0 ? "CURRENT" : "INACTIVE",
                            log.firstScn());
                    SqlEndpoint.insert(views, "V$LOGFILE", group, null, "redo_" + thread + "_" + group % 10 + ".log");
                }
                // The archiver is one log behind.
                if (age > 1) {
                    SqlEndpoint.insert(
                            views,
                            "V$ARCHIVED_LOG",
                            "arch_" + thread + "_" + log.sequence() + ".dbf",
                            1,
                            thread,
                            log.sequence(),
                            1,
                            "2020-01-01",
                            log.firstScn(),
                            "NO",
                            thread == 1 && deleted.contains(log.sequence()) ? "D" : "A");
                }
            }
        }
    }

    private void define(ModelEvent.Ddl ddl) {
        if (ddl.before() != null) {
            String table = " WHERE OWNER = '" + ddl.before().schema() + "' AND TABLE_NAME = '"
                    + ddl.before().name() + "'";
            List.of("DBA_TABLES", "DBA_TAB_COLS", "DBA_CONSTRAINTS", "DBA_CONS_COLUMNS")
                    .forEach(view -> alter("DELETE FROM " + view + table));
            alter("DELETE FROM DBA_OBJECTS" + table.replace("TABLE_NAME", "OBJECT_NAME"));
        }
        ModelTable table = ddl.after();
        if (table == null) {
            return;
        }
        String owner = table.schema();
        boolean parted = RedoWriter.isPartitioned(table);
        alter("MERGE INTO DBA_USERS KEY (USERNAME) VALUES ('" + owner + "', 'N')");
        for (int part = 0; part < (parted ? 3 : 1); part++) {
            SqlEndpoint.insert(
                    views,
                    "DBA_OBJECTS",
                    owner,
                    table.name(),
                    RedoWriter.objectOf(table) + part,
                    part == 0 ? "TABLE" : "TABLE PARTITION",
                    LocalDateTime.now(RedoWriter.CLOCK).withNano(0).minusSeconds(ddl.before() == null ? 2 : 0));
        }
        SqlEndpoint.insert(
                views,
                "DBA_TABLES",
                owner,
                table.name(),
                null,
                parted ? "YES" : "NO",
                null,
                "N",
                "N",
                "NO",
                parted ? null : "NO");
        SqlEndpoint.insert(views, "DBA_CONSTRAINTS", owner, "SYS_C" + table.id(), "P", table.name());
        SqlEndpoint.insert(
                views,
                "DBA_CONS_COLUMNS",
                owner,
                "SYS_C" + table.id(),
                table.name(),
                table.columns().get(0).name(),
                1);
        for (int i = 0; i < table.columns().size(); i++) {
            ModelTable.Column column = table.columns().get(i);
            String type = RedoText.type(column).replaceFirst("(?<!TIMESTAMP)\\(.*", "");
            Integer precision = column.type() == Types.INTEGER
                    ? Integer.valueOf(10)
                    : type.equals("NUMBER") ? Integer.valueOf(column.length()) : null;
            SqlEndpoint.insert(
                    views,
                    "DBA_TAB_COLS",
                    owner,
                    table.name(),
                    column.name(),
                    type,
                    column.length(),
                    precision,
                    precision == null ? null : column.scale(),
                    i == 0 ? "N" : "Y",
                    null,
                    column.length(),
                    "NO",
                    i + 1,
                    i + 1,
                    "YES");
        }
    }

    private static SQLException error(int code) {
        return new SQLException("ORA-%05d: as the stand-in was told".formatted(code), "72000", code);
    }
}
