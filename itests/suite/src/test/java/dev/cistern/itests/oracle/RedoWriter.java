package dev.cistern.itests.oracle;

import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelTable;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Encodes a model's events as rows of V$LOGMNR_CONTENTS, in the logs of one or more redo threads. The model's lock
 * guards all state.
 */
final class RedoWriter {
    static final String CONTAINER = "SALES";
    static final ZoneOffset SERVER_ZONE = ZoneOffset.of("+05:30");
    static final int ROWS_PER_BLOCK = 3;

    private static final String DUMMY_ROW_ID = "A".repeat(18);
    private static final int INTERNAL = 0;
    private static final int MAX_INLINE_CHARS = 2000;

    /** A row of V$LOGMNR_CONTENTS. Its SQL is a function, because the text depends on the dictionary at mining time.
     *
     * @param statement the number of the change that it belongs to; 0 if LogMiner shows it whatever else is mined
     */
    record Row(
            long statement,
            long scn,
            LocalDateTime time,
            int code,
            int slot,
            long sequence,
            boolean undo,
            ModelTable table,
            long object,
            String rowId,
            String container,
            Function<RedoText, String> sql) {}

    /** A redo log. A row's index in the list determines its redo byte address. */
    record Log(int thread, int sequence, long firstScn, List<Row> rows) {}

    /** An open transaction. Its strand holds the redo that has not been flushed to the log yet. */
    private record OpenTransaction(int thread, int slot, long firstScn, List<Row> strand) {}

    final List<List<Log>> threads = new ArrayList<>();
    /** How many rows each statement has, in the logs and in strands. */
    final Map<Long, Integer> statementSizes = new HashMap<>();

    /** The redo threads whose instances are shut down. */
    final Set<Integer> closedThreads = new HashSet<>();

    long scn = 1000;
    private long statement;

    private final Map<Long, OpenTransaction> open = new LinkedHashMap<>();
    private final Random random;
    private final int rowsPerLog;
    private final Runnable onLogSwitch;

    RedoWriter(long seed, int threadCount, int rowsPerLog, Runnable onLogSwitch) {
        random = new Random(seed);
        this.rowsPerLog = rowsPerLog;
        this.onLogSwitch = onLogSwitch;
        for (int thread = 1; thread <= threadCount; thread++) {
            threads.add(new ArrayList<>(List.of(new Log(thread, 1, 1, new ArrayList<>()))));
        }
    }

    static long objectOf(ModelTable table) {
        return 70_000 + 10L * table.id();
    }

    static boolean isPartitioned(ModelTable table) {
        return table.name().startsWith("parted");
    }

    Log current(int thread) {
        return threads.get(thread - 1).get(threads.get(thread - 1).size() - 1);
    }

    LongStream openSince() {
        return open.values().stream().mapToLong(OpenTransaction::firstScn);
    }

    /** Returns the SCN at which the event began. */
    long write(ModelEvent event) {
        scn += 1 + random.nextInt(2);
        long firstScn = scn;
        OpenTransaction work = open.computeIfAbsent(event.transaction(), this::begin);
        if (event instanceof ModelEvent.Change change) {
            statement = scn;
            change(change);
            // A row's pieces end with redo that LogMiner does not show, and that can reach the log much later.
            add(change, INTERNAL, null, -1, DUMMY_ROW_ID, text -> null);
            statement = 0;
        } else if (event instanceof ModelEvent.Undo undo) {
            ModelEvent.Change change = undo.change();
            int code = change.before() == null ? 2 : change.after() == null ? 1 : 3;
            add(
                    undo,
                    code,
                    change.table(),
                    change.rowId(),
                    rowId(change),
                    text -> code == 1
                            ? text.insert(change.before())
                            : code == 2 ? text.delete(null) : text.update(List.of(0), change.before(), null));
        } else if (event instanceof ModelEvent.Ddl ddl) {
            if (ddl.after() == null) {
                add(
                        ddl,
                        5,
                        ddl.table(),
                        -1,
                        DUMMY_ROW_ID,
                        text -> "ALTER TABLE \"" + ddl.table().schema() + "\".\""
                                + ddl.table().name() + "\" RENAME TO \"BIN$x==$0\" ;");
            }
            add(
                    ddl,
                    5,
                    ddl.table(),
                    -1,
                    DUMMY_ROW_ID,
                    text -> ddl.sql(
                                    '"',
                                    RedoText::type,
                                    isPartitioned(ddl.table()) ? " PARTITION BY HASH (\"id\") PARTITIONS 2" : "")
                            + ";");
        } else {
            add(event, event instanceof ModelEvent.Commit ? 7 : 36, null, -1, DUMMY_ROW_ID, text -> "end");
            flush(open.remove(event.transaction()));
        }
        // Redo in a private strand reaches the log late, with its original SCN. RAC does not use private strands.
        if (threads.size() > 1 || work.strand().size() > 6) {
            List<Row> late = event instanceof ModelEvent.Change
                    ? List.of(work.strand().remove(work.strand().size() - 1))
                    : List.of();
            flush(work);
            work.strand().addAll(late);
        }
        if (current(work.thread()).rows().size() >= rowsPerLog) {
            switchLog(work.thread());
        }
        return firstScn;
    }

    void switchLog(int thread) {
        open.values().forEach(this::flush);
        threads.get(thread - 1).add(new Log(thread, current(thread).sequence() + 1, ++scn, new ArrayList<>()));
        onLogSwitch.run();
    }

    /** Appends a row that corresponds to no model event, in a transaction of its own. The sequence 0 gives it the XID 0.0.0 instead. */
    void inject(int code, long sequence, ModelTable table, String sql) {
        for (int each : sequence == 0 ? new int[] {code} : new int[] {6, code, 7}) {
            current(1)
                    .rows()
                    .add(new Row(
                            0,
                            ++scn,
                            LocalDateTime.now(SERVER_ZONE),
                            each,
                            sequence == 0 ? 0 : 99,
                            sequence,
                            false,
                            table,
                            objectOf(table),
                            "AAAS0000000000001B",
                            CONTAINER,
                            text -> sql));
        }
    }

    /** Replaces the SQL of the newest row of an operation. */
    void garble(int code, String sql) {
        List<Row> rows = current(1).rows();
        int last = rows.stream().map(Row::code).toList().lastIndexOf(code);
        Row row = rows.get(last);
        rows.set(
                last,
                new Row(
                        row.statement,
                        row.scn,
                        row.time,
                        code,
                        row.slot,
                        row.sequence,
                        false,
                        row.table,
                        row.object,
                        row.rowId,
                        row.container,
                        text -> sql));
    }

    /** Oracle never appends to a block that it has written, so the rest of the last one is wasted. */
    void endBlocks() {
        for (int thread = 1; thread <= threads.size(); thread++) {
            while (current(thread).rows().size() % ROWS_PER_BLOCK != 0) {
                current(thread)
                        .rows()
                        .add(new Row(
                                0,
                                scn,
                                LocalDateTime.now(SERVER_ZONE),
                                INTERNAL,
                                0,
                                0,
                                false,
                                null,
                                0,
                                DUMMY_ROW_ID,
                                CONTAINER,
                                text -> null));
            }
        }
    }

    private OpenTransaction begin(long transaction) {
        int slot = IntStream.range(1, 99)
                .filter(free -> open.values().stream().noneMatch(work -> work.slot() == free))
                .findFirst()
                .orElseThrow();
        int thread = random.ints(1, threads.size() + 1)
                .filter(number -> !closedThreads.contains(number))
                .findFirst()
                .orElseThrow();
        OpenTransaction work = new OpenTransaction(thread, slot, scn, new ArrayList<>());
        work.strand()
                .add(new Row(
                        0,
                        scn,
                        LocalDateTime.now(SERVER_ZONE),
                        6,
                        slot,
                        transaction,
                        false,
                        null,
                        0,
                        DUMMY_ROW_ID,
                        CONTAINER,
                        text -> "set transaction read write"));
        return work;
    }

    private void change(ModelEvent.Change change) {
        ModelTable table = change.table();
        List<Integer> altered = IntStream.range(0, table.columns().size())
                .filter(change::alters)
                .boxed()
                .toList();
        int lob = altered.stream()
                .filter(i -> table.columns().get(i).isLarge())
                .findFirst()
                .orElse(-1);
        String rowId = lob < 0 ? rowId(change) : DUMMY_ROW_ID;
        if (change.after() == null) {
            add(change, 2, table, change.rowId(), rowId(change), text -> text.delete(change.before()));
            return;
        } else if (change.before() == null) {
            add(change, 1, table, change.rowId(), rowId, text -> text.insert(change.after()));
        } else if (!altered.equals(List.of(lob))) {
            add(
                    change,
                    3,
                    table,
                    change.rowId(),
                    rowId,
                    text -> text.update(altered.isEmpty() ? List.of(0) : altered, change.after(), change.before()));
        }
        if (lob >= 0) {
            writeLob(change, lob, altered.size() == 1);
        }
        // Add a commit from another pluggable database with the same transaction id, which the reader must ignore.
        if (random.nextInt(9) == 0) {
            OpenTransaction work = open.get(change.transaction());
            work.strand()
                    .add(new Row(
                            0,
                            scn,
                            LocalDateTime.now(SERVER_ZONE),
                            7,
                            work.slot(),
                            change.transaction(),
                            false,
                            null,
                            0,
                            DUMMY_ROW_ID,
                            "OTHER",
                            text -> "commit"));
        }
    }

    /**
     * Logs a LOB value. A long value takes either published form at random: one locator followed by all writes, or each
     * write in its own PL/SQL block.
     */
    private void writeLob(ModelEvent.Change change, int lob, boolean trims) {
        ModelTable table = change.table();
        String value = (String) change.after().get(lob);
        if (value == null || value.length() < MAX_INLINE_CHARS) {
            add(
                    change,
                    3,
                    table,
                    change.rowId(),
                    rowId(change),
                    text -> text.update(List.of(lob), change.after(), change.after()));
            return;
        }
        boolean blocks = random.nextBoolean();
        BiFunction<RedoText, String, String> call =
                (text, sql) -> blocks ? text.locator(lob, change.after()) + sql + "\nEND;" : sql;
        add(change, 9, table, change.rowId(), DUMMY_ROW_ID, text -> blocks ? null : text.locator(lob, change.after()));
        int[] characters = value.codePoints().toArray();
        for (int at = 0; at < characters.length; at += 1022) {
            String piece = new String(characters, at, Math.min(1022, characters.length - at));
            int offset = at + 1;
            add(change, 10, table, change.rowId(), DUMMY_ROW_ID, text -> call.apply(text, text.write(piece, offset)));
        }
        if (trims) {
            add(
                    change,
                    11,
                    table,
                    change.rowId(),
                    DUMMY_ROW_ID,
                    text -> call.apply(text, "\n dbms_lob.trim(loc_c, " + characters.length + ");"));
        }
    }

    private void add(
            ModelEvent event,
            int code,
            ModelTable table,
            long rowNumber,
            String rowId,
            Function<RedoText, String> sql) {
        OpenTransaction work = open.get(event.transaction());
        boolean undo = event instanceof ModelEvent.Undo;
        // A log can fill up in the middle of a statement.
        if (statement != 0
                && statementSizes.merge(statement, 1, Integer::sum) > 1
                && current(work.thread()).rows().size() > rowsPerLog * 3 / 4) {
            switchLog(work.thread());
        }
        long object =
                table == null ? 0 : objectOf(table) + (rowNumber >= 0 && isPartitioned(table) ? 1 + rowNumber % 2 : 0);
        work.strand()
                .add(new Row(
                        statement,
                        scn,
                        LocalDateTime.now(SERVER_ZONE),
                        code,
                        work.slot(),
                        event.transaction(),
                        undo,
                        table,
                        object,
                        rowId,
                        CONTAINER,
                        sql));
    }

    private void flush(OpenTransaction work) {
        current(work.thread()).rows().addAll(work.strand());
        work.strand().clear();
    }

    static String rowId(ModelEvent.Change change) {
        return "AAAS%013dB".formatted(change.rowId());
    }
}
