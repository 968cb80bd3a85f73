package dev.cistern.itests.db2;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelTable;
import dev.cistern.itests.history.SqlEndpoint;
import dev.cistern.itests.history.StandIn;
import dev.cistern.reader.db2.connection.child.StructLayouts;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Imitates a Db2 database on one port. It serves the catalogue and rows to the stand-in JDBC driver, and the log to the
 * stand-in C library. Tests set its package-private fields to inject failures.
 */
public final class Db2StandIn extends StandIn {
    static final int CRASH = 999;
    static final int HANG = 998;

    private static final Pattern LOOKUP =
            Pattern.compile("SELECT \"(\\w+)\" FROM \"(\\w+)\"\\.\"(\\w+)\" WHERE \"id\" = \\? FOR READ ONLY WITH CS");
    private static final int PREFIX_BYTES = 56;
    private static Path library;

    final Db2LogWriter log;

    /** The SQLCODEs that the next library calls return, or {@link #CRASH} or {@link #HANG}. */
    final Queue<Integer> failures = new ConcurrentLinkedQueue<>();

    /** A read below this LSN fails as if the log file were missing. */
    volatile long oldestKeptLsn;

    /** A read with a smaller buffer than this is rejected. */
    volatile int minBufferBytes;

    /** Actions to run, one at a time, just after a read is rejected for starting at the end of the log. */
    final Queue<Runnable> afterEnd = new ConcurrentLinkedQueue<>();

    /** While true, uncommitted DDL holds locks in the catalogue. */
    volatile boolean catalogueLocked;

    /** While false, DDL is on tables without DATA CAPTURE CHANGES, so the library returns nothing of it. */
    volatile boolean logsDdl = true;

    private final Connection views = SqlEndpoint.catalogue("DB2", "stand-ins/db2.sql");
    private final Random random;
    private final long initialLsn;

    public Db2StandIn(long seed) {
        super("DB2");
        log = new Db2LogWriter(seed);
        random = new Random(seed);
        initialLsn = log.nextLsn;
    }

    /** Compiles the stand-in library. Compilation fails if a C struct's layout differs from the reader's offsets. */
    static synchronized Path library() {
        if (library == null) {
            Path built = Workspace.scratch("stand-in-db2").resolve("libdb2.so.1");
            ProcessBuilder compiler = new ProcessBuilder(
                    "cc",
                    "-shared",
                    "-fPIC",
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                    "-o",
                    built.toString(),
                    Workspace.resource("stand-ins/libdb2.c").toString());
            for (Field offset : StructLayouts.class.getFields()) {
                compiler.command().add("-D" + offset.getName() + "=" + Await.unchecked(() -> offset.get(null)));
            }
            Workspace.run(compiler, "");
            library = built;
        }
        return library;
    }

    @Override
    public Map<String, String> storeSettings(String namespace) {
        return new HashMap<>(Map.of(
                "url",
                "db2://127.0.0.1:" + port() + "/SALES",
                "user",
                "cdc",
                "password",
                PASSWORD,
                "include",
                namespace + ".*",
                "poll.interval",
                "20ms",
                "library",
                library().toString(),
                "driver.folder",
                SqlEndpoint.driverFolder().toString()));
    }

    /** Runs SQL on the catalogue views, to change what the reader sees there. */
    void alter(String sql) {
        synchronized (model) {
            Await.unchecked(() -> SqlEndpoint.run(views, sql));
        }
    }

    @Override
    protected void log(ModelEvent event) {
        if (logsDdl) {
            log.write(event);
        }
        if (event instanceof ModelEvent.Ddl ddl) {
            if (ddl.before() != null) {
                Stream.of("TABLES", "COLUMNS", "DATAPARTITIONS")
                        .forEach(view -> alter("DELETE FROM SYSCAT." + view + " WHERE TABSCHEMA = '"
                                + ddl.before().schema() + "' AND TABNAME = '"
                                + ddl.before().name() + "'"));
            }
            Optional.ofNullable(ddl.after()).ifPresent(this::addToCatalogue);
        }
    }

    @Override
    protected void serve(Socket socket) throws IOException, ClassNotFoundException {
        InputStream in = new BufferedInputStream(socket.getInputStream());
        in.mark(1);
        if (in.read() == 'L') {
            serveLibrary(new DataInputStream(in), socket.getOutputStream());
            return;
        }
        in.reset();
        AtomicBoolean hasLockTimeout = new AtomicBoolean();
        SqlEndpoint.serve(
                in,
                socket.getOutputStream(),
                model,
                new SQLException("User ID or Password invalid", "28000", -4214),
                (sql, parameters, rows) -> {
                    if (sql.startsWith("SET CURRENT LOCK TIMEOUT")) {
                        hasLockTimeout.set(true);
                        return;
                    }
                    if (catalogueLocked && hasLockTimeout.get()) {
                        throw new SQLException("The lock was not granted", "40001", -911);
                    }
                    Await.until("the catalogue's lock", () -> !catalogueLocked);
                    query(sql, parameters).forEach(rows);
                });
    }

    private List<Object[]> query(String sql, List<Object> parameters) throws SQLException {
        synchronized (model) {
            Matcher lookup = LOOKUP.matcher(sql);
            if (!lookup.matches() && sql.contains(" FROM \"")) {
                return readTable(sql, parameters);
            } else if (!lookup.matches()) {
                return SqlEndpoint.run(views, sql.replace("CURRENT SERVER", "'SALES   '"), parameters.toArray());
            }
            ModelTable table = model.table(lookup.group(2), lookup.group(3))
                    .orElseThrow(() -> new SQLException("Undefined name", "42704", -204));
            return model.rows(table, parameters.get(0)).stream()
                    .map(row -> new Object[] {row.get(table.indexOf(lookup.group(1)))})
                    .toList();
        }
    }

    /** A query gets a locked row's previous version, unless it waits for the outcome. */
    private List<Object[]> readTable(String sql, List<Object> parameters) throws SQLException {
        if (sql.endsWith("WAIT FOR OUTCOME")) {
            model.awaitVisibility();
        }
        String forH2 = sql.replaceFirst(" FOR READ ONLY.*", "")
                .replaceAll("CHAR\\((\"\\w+\")\\)", "FORMATDATETIME($1, 'uuuu-MM-dd-HH.mm.ss.SSSSSS')");
        return model.query(forH2, parameters);
    }

    private void serveLibrary(DataInputStream in, OutputStream out) throws IOException {
        StringBuilder password = new StringBuilder();
        for (byte next = in.readByte(); next != '\n'; next = in.readByte()) {
            password.append((char) next);
        }
        out.write(new ByteWriter()
                .putLittleEndian(password.toString().equals(PASSWORD) ? 0 : -30082, 4)
                .toByteArray());
        while (true) {
            byte[] request = new byte[32];
            in.readFully(request);
            ByteReader fields = new ByteReader(request);
            out.write(respond(
                    fields.littleEndian(8) == 3,
                    fields.littleEndian(8),
                    fields.littleEndian(8),
                    fields.littleEndian(8)));
        }
    }

    /**
     * Builds the response to a library call. The number of records varies at random, so that record pairs and
     * transactions span buffers.
     */
    private byte[] respond(boolean query, long lfs, long lsn, long bufferBytes) {
        synchronized (model) {
            int index = Collections.binarySearch(
                    log.records,
                    new Db2LogWriter.LogEntry(lsn, 0, null),
                    Comparator.comparingLong(Db2LogWriter.LogEntry::lsn));
            boolean known = lfs == Db2LogWriter.lfsOf(lsn) && (index >= 0 || lsn == log.nextLsn);
            int reason = query
                    ? 0
                    : !known
                            ? 4
                            : bufferBytes < minBufferBytes ? 8 : lsn == log.nextLsn && random.nextBoolean() ? 2 : 0;
            int code = requireNonNullElse(
                    failures.poll(), reason != 0 ? -2650 : !query && lsn < oldestKeptLsn ? -2657 : 0);
            int first = query || code != 0 || index < 0 ? log.records.size() : index;
            int end = first;
            ByteWriter entries = new ByteWriter();
            for (int left = random.nextInt(random.nextBoolean() ? 4 : 400) + 1;
                    left > 0 && end < log.records.size();
                    left--) {
                Db2LogWriter.LogEntry record = log.records.get(end);
                if (entries.size() + (end - first + 1L) * PREFIX_BYTES + record.bytes().length > bufferBytes) {
                    break;
                }
                LongStream.of(Db2LogWriter.lfsOf(record.lsn()), record.lsn(), record.sqlcode(), record.bytes().length)
                        .forEach(field -> entries.putLittleEndian(field, 8));
                entries.put(record.bytes());
                end++;
            }
            long next = end < log.records.size() ? log.records.get(end).lsn() : log.nextLsn;
            ByteWriter response = new ByteWriter();
            LongStream.of(
                            code == 0 && !query && next == log.nextLsn ? 2654 : code,
                            reason,
                            Db2LogWriter.lfsOf(initialLsn),
                            initialLsn,
                            Db2LogWriter.lfsOf(next),
                            next,
                            log.oldestOpenLsn(),
                            end - first)
                    .forEach(field -> response.putLittleEndian(field, 8));
            if (reason == 2) {
                Optional.ofNullable(afterEnd.poll()).ifPresent(Runnable::run);
            }
            return response.put(entries).toByteArray();
        }
    }

    private void addToCatalogue(ModelTable table) {
        boolean partitioned = Db2LogWriter.isPartitioned(table);
        SqlEndpoint.insert(
                views,
                "SYSCAT.TABLES",
                table.schema(),
                table.name(),
                "T",
                null,
                partitioned ? -6 : Db2LogWriter.TABLESPACE_ID,
                partitioned ? -table.id() % 30_000 : Db2LogWriter.idsOf(table).get(0),
                "Y",
                "R",
                "",
                -1);
        Db2LogWriter.idsOf(table)
                .forEach(id -> SqlEndpoint.insert(
                        views, "SYSCAT.DATAPARTITIONS", table.schema(), table.name(), Db2LogWriter.TABLESPACE_ID, id));
        for (int i = 0; i < table.columns().size(); i++) {
            ModelTable.Column column = table.columns().get(i);
            String type = Db2RowImages.type(column);
            SqlEndpoint.insert(
                    views,
                    "SYSCAT.COLUMNS",
                    table.schema(),
                    table.name(),
                    column.name(),
                    i,
                    type.equals("KILOS") ? "APP" : "SYSIBM",
                    type,
                    type.equals("KILOS") ? 0 : column.length(),
                    column.scale(),
                    i == 0 ? "N" : "Y",
                    type.matches("VARCHAR|CLOB") ? 1208 : 0,
                    i == 0 ? 1 : null);
        }
    }
}
