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

/**
 * Imitates an Oracle pluggable database with LogMiner, following Oracle's documentation. H2 evaluates the reader's
 * queries on tables that have the names of Oracle's views.
 */
public final class OracleStandIn extends StandIn {
    private static final int GROUPS = 3;
    private static final int MAX_PIECE_CHARS = 4000;
    private static final Pattern LOOKUP =
            Pattern.compile("SELECT \"(\\w+)\" FROM \"(\\w+)\"\\.\"(\\w+)\"( AS OF SCN \\?)? WHERE \"id\" = \\?");

    final RedoWriter redo;

    /** Maps text to an ORA error number. The next statement that contains the text fails with that error, once. */
    final Map<String, Integer> failures = new ConcurrentHashMap<>();

    private final Connection views = SqlEndpoint.catalogue("Oracle", "stand-ins/oracle.sql");
    private final Map<Long, ModelEvent.Commit> commitsByScn = new TreeMap<>();
    private final Set<Integer> deleted = new HashSet<>();
    private final AtomicInteger mining = new AtomicInteger();
    private volatile int peakMiners;
    private volatile int rowsPerSecond = Integer.MAX_VALUE;

    public OracleStandIn(long seed, int threads, int rowsPerLog) {
        super("Oracle");
        redo = new RedoWriter(seed, threads, rowsPerLog, this::listLogs);
        listLogs();
    }

    /** Limits each mining session to the given number of rows per second, to imitate a real LogMiner. */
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

    /** Returns the highest number of log files that were mined concurrently since the last call. */
    int peakMiners() {
        int most = peakMiners;
        peakMiners = 0;
        return most;
    }

    /** Runs SQL on the views, to change what the reader sees there. */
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

    /** Marks all archived logs of the first redo thread as deleted. */
    void deleteArchives() {
        synchronized (model) {
            IntStream.range(1, redo.current(1).sequence()).forEach(deleted::add);
            listLogs();
        }
    }

    void restoreArchives() {
        synchronized (model) {
            deleted.clear();
            listLogs();
        }
    }

    @Override
    protected void log(ModelEvent event) {
        redo.write(event);
        if (event instanceof ModelEvent.Commit commit) {
            commitsByScn.put(redo.scn, commit);
        } else if (event instanceof ModelEvent.Ddl ddl) {
            updateCatalogue(ddl);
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
        peakMiners = Math.max(peakMiners, mining.incrementAndGet());
        try {
            for (int i = 0; i < mined.size(); i++) {
                if (i % 100 == 0) {
                    Await.pause(Duration.ofMillis(100_000 / rowsPerSecond));
                }
                rows.accept(mined.get(i));
                // ORA-00310 simulates an online log that is overwritten while it is being mined.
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
                                    + Timestamp.valueOf(LocalDateTime.now(RedoWriter.SERVER_ZONE)
                                            .withNano(0)) + "'")
                    .replace("TO_CHAR(SYSTIMESTAMP, 'TZH:TZM')", "'" + RedoWriter.SERVER_ZONE + "'");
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
            // Online files are reused in rotation, so each holds the newest log of its group.
            RedoWriter.Log log = redo.threads.get(Integer.parseInt(name[1]) - 1).stream()
                    .filter(candidate -> name[0].equals("redo")
                            ? candidate.sequence() % GROUPS == number
                            : candidate.sequence() == number)
                    .reduce((older, newer) -> newer)
                    .orElseThrow();
            SqlEndpoint.run(views, "TRUNCATE TABLE V$LOGMNR_CONTENTS");
            for (int i = 0; i < log.rows().size(); i++) {
                addContentsRow(log, i);
            }
            return SqlEndpoint.run(views, sql, parameters.toArray());
        }
    }

    private void addContentsRow(RedoWriter.Log log, int index) {
        RedoWriter.Row row = log.rows().get(index);
        ModelTable atChange = row.table();
        ModelTable current = atChange == null
                ? null
                : model.tables().stream()
                        .filter(table -> table.id() == atChange.id())
                        .findFirst()
                        .orElse(null);
        String owner = row.code() == 5 ? atChange.schema() : current == null ? "UNKNOWN" : current.schema();
        boolean named = current != null && current.columns().equals(atChange.columns());
        String sql = row.sql()
                .apply(new RedoText(
                        atChange,
                        "\"" + owner + "\".\"" + (current == null ? "OBJ# " + row.object() : current.name()) + "\"",
                        named));
        boolean hasAddress = row.code() != 36 || index % 2 == 0;
        int at = 0;
        do {
            String piece = sql == null ? null : sql.substring(at, Math.min(sql.length(), at + MAX_PIECE_CHARS));
            at += MAX_PIECE_CHARS;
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
                    hasAddress ? log.sequence() : 0,
                    hasAddress ? 2 + index / 3 : 0,
                    hasAddress ? 16 + index % 3 * 100 : 0,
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

    private void updateCatalogue(ModelEvent.Ddl ddl) {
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
        boolean partitioned = RedoWriter.isPartitioned(table);
        alter("MERGE INTO DBA_USERS KEY (USERNAME) VALUES ('" + owner + "', 'N')");
        for (int part = 0; part < (partitioned ? 3 : 1); part++) {
            SqlEndpoint.insert(
                    views,
                    "DBA_OBJECTS",
                    owner,
                    table.name(),
                    RedoWriter.objectOf(table) + part,
                    part == 0 ? "TABLE" : "TABLE PARTITION",
                    LocalDateTime.now(RedoWriter.SERVER_ZONE).withNano(0).minusSeconds(ddl.before() == null ? 2 : 0));
        }
        SqlEndpoint.insert(
                views,
                "DBA_TABLES",
                owner,
                table.name(),
                null,
                partitioned ? "YES" : "NO",
                null,
                "N",
                "N",
                "NO",
                partitioned ? null : "NO");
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
