package dev.cistern.itests.oracle;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelTable;
import dev.cistern.itests.history.SqlEndpoint;
import dev.cistern.itests.history.StandIn;
import java.io.IOException;
import java.math.BigDecimal;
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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Imitates an Oracle pluggable database with LogMiner, following Oracle's documentation. H2 evaluates the reader's
 * queries on tables that have the names of Oracle's views.
 */
public final class OracleStandIn extends StandIn {
    private static final int GROUPS = 3;

    final RedoWriter redo;

    /** Maps text to an ORA error number. The next statement that contains the text fails with that error, once. */
    final Map<String, Integer> failures = new ConcurrentHashMap<>();

    /** While true, the log switches as soon as a query has found a commit. */
    volatile boolean switchesAfterCommit;

    private final Connection views = SqlEndpoint.catalogue("Oracle", "stand-ins/oracle.sql");
    private final SortedMap<Long, ModelEvent.Commit> commitsByScn = new TreeMap<>();
    private final Set<Integer> deleted = new HashSet<>();
    private final AtomicInteger mining = new AtomicInteger();
    private volatile int peakMiners;
    private volatile boolean localUser;
    private volatile int rowsPerSecond = Integer.MAX_VALUE;

    public OracleStandIn(long seed, int threads, int rowsPerLog) {
        super("Oracle");
        redo = new RedoWriter(seed, threads, rowsPerLog, this::listLogs);
        listLogs();
    }

    /** Makes the account a local user, which cannot leave its pluggable database. */
    OracleStandIn withLocalUser() {
        localUser = true;
        alter("UPDATE USER_USERS SET COMMON = 'NO'");
        return this;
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
                localUser ? "cdc" : "c##cdc",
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

    /** Shuts a RAC instance down or starts it. It has no current log meanwhile. */
    void setOpen(int thread, boolean open) {
        synchronized (model) {
            if (open) {
                redo.closedThreads.remove(thread);
            } else {
                redo.closedThreads.add(thread);
                redo.switchLog(thread);
            }
            listLogs();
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
        long scn = redo.write(event);
        if (event instanceof ModelEvent.Commit commit) {
            commitsByScn.put(scn, commit);
        } else if (event instanceof ModelEvent.Ddl ddl) {
            updateCatalogue(ddl);
        }
    }

    @Override
    protected void serve(Socket socket) throws IOException, ClassNotFoundException {
        AtomicBoolean inRoot = new AtomicBoolean();
        AtomicBoolean ofSnapshot = new AtomicBoolean();
        List<String> files = new ArrayList<>();
        AtomicReference<List<Object>> range = new AtomicReference<>();
        SqlEndpoint.serve(
                socket.getInputStream(), socket.getOutputStream(), model, error(1017), (sql, parameters, rows) -> {
                    for (String key : failures.keySet()) {
                        Integer code = sql.contains(key) ? failures.remove(key) : null;
                        if (code != null) {
                            throw error(code);
                        }
                    }
                    if (sql.contains("CDB$ROOT") && localUser) {
                        throw error(1031);
                    } else if (sql.startsWith("ALTER SESSION")) {
                        inRoot.compareAndSet(false, sql.contains("CDB$ROOT"));
                    } else if (sql.contains("ADD_LOGFILE")) {
                        if (!inRoot.get()) {
                            throw error(65040);
                        }
                        files.removeIf(earlier -> sql.contains(".NEW"));
                        files.add((String) parameters.get(0));
                    } else if (sql.contains("DBMS_LOGMNR")) {
                        range.set(sql.contains("START_LOGMNR") ? parameters : null);
                    } else if (sql.contains("V$LOGMNR_CONTENTS")) {
                        if (range.get() == null || inRoot.get() != range.get().isEmpty()) {
                            throw error(1306);
                        }
                        List<Object[]> mined = contents(files, range.get(), sql, parameters);
                        if (switchesAfterCommit
                                && mined.stream()
                                        .anyMatch(row -> row[5].toString().equals("7"))) {
                            synchronized (model) {
                                IntStream.rangeClosed(1, redo.threads.size()).forEach(redo::switchLog);
                            }
                        }
                        send(mined, rows);
                    } else {
                        ofSnapshot.compareAndSet(false, sql.contains("START_SCN < ?"));
                        query(sql, parameters, ofSnapshot.get()).forEach(rows);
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

    private List<Object[]> query(String sql, List<Object> parameters, boolean ofSnapshot) throws SQLException {
        synchronized (model) {
            if (OracleTables.isQueryOfTable(sql)) {
                return new OracleTables(model, commitsByScn).query(sql, parameters);
            }
            // Reading the SCN advances it. On RAC, a snapshot's instance can be behind a commit that another has
            // logged.
            redo.scn++;
            SqlEndpoint.run(
                    views,
                    "UPDATE V$DATABASE SET CURRENT_SCN = ?",
                    model.hasInvisibleCommit() && ofSnapshot ? commitsByScn.lastKey() - 1 : redo.scn);
            if (sql.contains("LAST_REDO_BLOCK")) {
                redo.endBlocks();
            }
            for (int thread = 1; thread <= redo.threads.size(); thread++) {
                SqlEndpoint.run(
                        views,
                        "UPDATE V$THREAD SET LAST_REDO_CHANGE# = ?, LAST_REDO_BLOCK = ? WHERE THREAD# = ? AND STATUS = 'OPEN'",
                        redo.scn,
                        1 + redo.current(thread).rows().size() / RedoWriter.ROWS_PER_BLOCK,
                        thread);
            }
            SqlEndpoint.run(views, "DELETE FROM GV$TRANSACTION");
            redo.openSince().forEach(scn -> SqlEndpoint.insert(views, "GV$TRANSACTION", scn));
            String forH2 = sql.replace("SYS_CONTEXT('USERENV', 'CON_NAME')", "'" + RedoWriter.CONTAINER + "'")
                    .replace("SYS_CONTEXT('USERENV', 'CON_ID')", "3")
                    .replace(
                            "SYSDATE",
                            "TIMESTAMP '"
                                    + Timestamp.valueOf(LocalDateTime.now(RedoWriter.SERVER_ZONE)
                                            .withNano(0)) + "'")
                    .replace("TO_CHAR(SYSTIMESTAMP, 'TZH:TZM')", "'" + RedoWriter.SERVER_ZONE + "'");
            return SqlEndpoint.run(views, forH2, parameters.toArray());
        }
    }

    /** With a range of SCNs, Oracle chooses the logs of all redo threads itself. */
    private List<Object[]> contents(List<String> files, List<Object> range, String sql, List<Object> parameters)
            throws SQLException {
        synchronized (model) {
            MinedContents contents = new MinedContents(views, model, redo);
            if (range.isEmpty()) {
                contents.fill(files.stream().map(this::logIn).toList(), 0, Long.MAX_VALUE, null);
            } else {
                contents.fill(
                        redo.threads.stream().flatMap(List::stream).toList(),
                        (Long) range.get(0),
                        (Long) range.get(1),
                        RedoWriter.CONTAINER);
            }
            return SqlEndpoint.run(views, sql, parameters.toArray());
        }
    }

    /** Online files are reused in rotation, so each holds the newest log of its group. */
    private RedoWriter.Log logIn(String file) {
        String[] name = file.split("[_.]");
        int number = Integer.parseInt(name[2]);
        return redo.threads.get(Integer.parseInt(name[1]) - 1).stream()
                .filter(candidate -> name[0].equals("redo")
                        ? candidate.sequence() % GROUPS == number
                        : candidate.sequence() == number)
                .reduce((older, newer) -> newer)
                .orElseThrow();
    }

    private void listLogs() {
        List.of("V$LOG", "V$LOGFILE", "V$ARCHIVED_LOG", "V$THREAD").forEach(view -> alter("DELETE FROM " + view));
        for (List<RedoWriter.Log> logs : redo.threads) {
            int thread = logs.get(0).thread();
            boolean open = !redo.closedThreads.contains(thread);
            int last = open ? logs.size() : logs.size() - 1;
            SqlEndpoint.insert(
                    views,
                    "V$THREAD",
                    thread,
                    open ? "OPEN" : "CLOSED",
                    "PUBLIC",
                    last,
                    1,
                    0,
                    redo.current(thread).firstScn() - 1,
                    last,
                    0);
            for (RedoWriter.Log log : logs.subList(0, last)) {
                Object nextScn = log.sequence() == logs.size()
                        ? new BigDecimal("18446744073709551615")
                        : logs.get(log.sequence()).firstScn();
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
                            log.firstScn(),
                            nextScn);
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
                            thread == 1 && deleted.contains(log.sequence()) ? "D" : "A",
                            nextScn);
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
                partitioned ? null : "NO",
                null);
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

    static SQLException error(int code) {
        return new SQLException("ORA-%05d: as the stand-in was told".formatted(code), "72000", code);
    }
}
