package dev.cistern.itests.db2;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelTable;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Encodes a model's events as Db2 log records. Where Db2 can log a change in several ways, a seed chooses one. The
 * model's lock guards all state.
 */
final class Db2LogWriter {
    static final int TABLESPACE_ID = 2;

    private static final int CHILD_ID_OFFSET = 1 << 30;

    /** A log record at its log sequence number (LSN). Its log flush sequence (LFS) is derived by {@link #lfsOf}. */
    record LogEntry(long lsn, int sqlcode, byte[] bytes) {}

    /**
     * How a row is stored: its column count when last written, whether it has overflowed, and its partition's table id.
     */
    private record RowStorage(int columns, boolean overflowed, int partition) {}

    /** The compensation records that undo a change, and the row's storage before the change. */
    private record UndoEntry(long transaction, List<byte[]> compensations, RowStorage previous) {}

    final List<LogEntry> records = new ArrayList<>();
    long nextLsn = 100;

    private final Random random;
    private final Map<Long, RowStorage> rows = new HashMap<>();
    private final Map<Long, Deque<UndoEntry>> undoStacks = new HashMap<>();
    private final Map<Long, Long> firstLsns = new LinkedHashMap<>();
    private final Set<Long> unlinkedChildren = new HashSet<>();

    Db2LogWriter(long seed) {
        random = new Random(seed);
    }

    static long lfsOf(long lsn) {
        return lsn / 7;
    }

    static boolean isPartitioned(ModelTable table) {
        return table.name().startsWith("parted");
    }

    /** Returns the ids under which the table's rows are logged: one per partition. */
    static List<Integer> idsOf(ModelTable table) {
        // Db2 gives a dropped table's id to the next table, which the tests do by name.
        int id = table.name().startsWith("reused") ? 31_999 : table.id() % 7999 * 4;
        return isPartitioned(table) ? List.of(id + 1, id + 2) : List.of(id);
    }

    static ByteWriter head(int component, int function, int table) {
        return new ByteWriter()
                .put(component)
                .put(function)
                .putLittleEndian(TABLESPACE_ID, 2)
                .putLittleEndian(table, 2);
    }

    long oldestOpenLsn() {
        return firstLsns.values().stream().findFirst().orElse(nextLsn);
    }

    void write(ModelEvent event) {
        long transaction = event.transaction();
        firstLsns.putIfAbsent(transaction, nextLsn);
        if (event instanceof ModelEvent.Change change) {
            change(change);
        } else if (event instanceof ModelEvent.Undo undo) {
            UndoEntry undoEntry = undoStacks.get(transaction).pop();
            undoEntry.compensations().forEach(body -> add(0x43, undoEntry.transaction(), body));
            rows.put(undo.change().rowId(), undoEntry.previous());
        } else if (event instanceof ModelEvent.Ddl ddl) {
            writeDdl(ddl);
        } else {
            link(transaction);
            if (random.nextInt(5) == 0) {
                add(0x7C, transaction, new byte[20]);
            }
            if (event instanceof ModelEvent.Commit commit) {
                commit(transaction, commit.time());
            } else {
                add(random.nextBoolean() ? 0x41 : 0x49, transaction, new byte[10]);
            }
            firstLsns.remove(transaction);
            undoStacks.remove(transaction);
        }
    }

    void commit(long transaction, Instant time) {
        ByteWriter body = new ByteWriter()
                .putLittleEndian(time.getEpochSecond(), 4)
                .putLittleEndian(3, 4)
                .putLittleEndian(8, 2)
                .putUtf8("DB2INST1");
        add(new int[] {0x84, 0x84, 0x8A, 0x85, 0x86, 0x87}[random.nextInt(6)], transaction, body.toByteArray());
    }

    void add(int type, long transaction, byte[] body) {
        int header = type == 0x43 ? 64 : 40;
        ByteWriter record = new ByteWriter()
                .putLittleEndian(header + body.length, 4)
                .putLittleEndian(type, 2)
                .putLittleEndian(type == 0x43 ? 0x202 : 2, 2);
        record.putLittleEndian(nextLsn, 8)
                .putLittleEndian(lfsOf(nextLsn), 8)
                .putLittleEndian(0, 8)
                .putLittleEndian(transaction, 6);
        records.add(new LogEntry(
                nextLsn, 0, record.put(new byte[header - 38]).put(body).toByteArray()));
        // LSNs skip values, as they do when Db2 filters out the records in between.
        nextLsn += 1 + random.nextInt(3);
    }

    private void change(ModelEvent.Change change) {
        long transaction = change.transaction() + (random.nextInt(8) == 0 ? CHILD_ID_OFFSET : 0);
        if (transaction > CHILD_ID_OFFSET && unlinkedChildren.add(change.transaction()) && random.nextBoolean()) {
            link(change.transaction());
        }
        ModelTable table = change.table();
        RowStorage previous = rows.get(change.rowId());
        UndoEntry undoEntry = new UndoEntry(transaction, new ArrayList<>(), previous);
        undoStacks
                .computeIfAbsent(change.transaction(), unused -> new ArrayDeque<>())
                .push(undoEntry);
        boolean overflowed = change.before() != null && previous.overflowed();
        int width = table.columns().size();
        int from = change.before() == null ? 0 : previous.partition();
        int to = change.before() != null && (overflowed || random.nextInt(4) > 0)
                ? from
                : idsOf(table).get(random.nextInt(idsOf(table).size()));
        boolean overflowsNow = change.op().equals("update") && !overflowed && from == to && random.nextInt(6) == 0;
        byte[] before = change.before() == null
                ? null
                : Db2RowImages.of(
                        table,
                        change.before(),
                        previous.columns(),
                        overflowed ? Db2RowImages.OVERFLOW : Db2RowImages.ROW);
        byte[] after = change.after() == null
                ? null
                : Db2RowImages.of(
                        table,
                        change.after(),
                        width,
                        overflowed || overflowsNow ? Db2RowImages.OVERFLOW : Db2RowImages.ROW);
        long home = 2 * change.rowId();
        if (after != null
                && IntStream.range(0, width)
                        .anyMatch(i -> Db2RowImages.isOutOfRow(
                                table.columns().get(i), change.after().get(i)))) {
            add(0x69, transaction, head(1, 211, to).toByteArray());
            add(0x52, transaction, head(5, 64, 9).put(new byte[100]).toByteArray());
        }
        if (before == null) {
            insert(undoEntry, to, home, 0, after);
        } else if (after == null) {
            boolean pointerFirst = random.nextBoolean();
            delete(
                    undoEntry,
                    from,
                    pointerFirst || !overflowed ? home : home + 1,
                    0,
                    pointerFirst && overflowed ? Db2RowImages.pointer() : before);
            if (overflowed) {
                delete(
                        undoEntry,
                        from,
                        pointerFirst ? home + 1 : home,
                        0,
                        pointerFirst ? before : Db2RowImages.pointer());
            }
        } else if (overflowsNow) {
            insert(undoEntry, to, home + 1, 0, after);
            update(undoEntry, to, home, before, Db2RowImages.pointer());
        } else if (from != to || (!overflowed && random.nextInt(6) == 0)) {
            delete(undoEntry, from, home, 0x8000, before);
            insert(undoEntry, to, home, 0x8000, after);
        } else {
            update(undoEntry, to, overflowed ? home + 1 : home, before, after);
        }
        rows.put(change.rowId(), new RowStorage(width, overflowed || overflowsNow, to));
    }

    private void insert(UndoEntry undoEntry, int table, long rid, int flags, byte[] image) {
        int form = random.nextInt(flags == 0 ? 3 : 2);
        if (form == 2) {
            UnaryOperator<ByteWriter> list = head -> head.putLittleEndian(0, 2)
                    .putLittleEndian(1, 2)
                    .put(new byte[10])
                    .putLittleEndian(rid, 6)
                    .putLittleEndian(0, 2);
            addUndoable(undoEntry, list.apply(head(1, 167, table)).put(image), list.apply(head(1, 168, table)));
        } else {
            addUndoable(
                    undoEntry,
                    row(form == 0 ? 162 : 165, table, rid, flags, image),
                    row(form == 0 ? 110 : 131, table, rid, 0, new byte[0]));
        }
    }

    private void delete(UndoEntry undoEntry, int table, long rid, int flags, byte[] image) {
        boolean empties = random.nextBoolean();
        addUndoable(
                undoEntry,
                row(empties ? 164 : 161, table, rid, flags, image),
                row(empties ? 166 : 111, table, rid, 0, image));
    }

    private void update(UndoEntry undoEntry, int table, long rid, byte[] before, byte[] after) {
        addUndoable(
                undoEntry,
                row(163, table, rid, 0, before).put(row(163, table, rid, 0, after)),
                row(112, table, rid, 0, before));
    }

    private void addUndoable(UndoEntry undoEntry, ByteWriter body, ByteWriter compensation) {
        add(0x4E, undoEntry.transaction(), body.toByteArray());
        undoEntry.compensations().add(0, compensation.toByteArray());
    }

    /** Encodes the body of a row record. The length field is left at 0, because the reader must not rely on it. */
    static ByteWriter row(int function, int table, long rid, int flags, byte[] image) {
        ByteWriter body = head(1, function, table)
                .putLittleEndian(flags, 2)
                .putLittleEndian(0, 4)
                .putLittleEndian(rid, 6);
        return body.put(new byte[function >= 164 && function <= 166 ? 8 : 2]).put(image);
    }

    private void link(long transaction) {
        if (unlinkedChildren.remove(transaction)) {
            add(
                    0x46,
                    transaction,
                    new ByteWriter()
                            .putLittleEndian(transaction + CHILD_ID_OFFSET, 6)
                            .toByteArray());
        }
    }

    private void writeDdl(ModelEvent.Ddl ddl) {
        List<ByteWriter> bodies = new ArrayList<>();
        for (int id : idsOf(ddl.table())) {
            IntFunction<ByteWriter> object = function -> head(4, function, id)
                    .putLittleEndian(TABLESPACE_ID, 2)
                    .putLittleEndian(id, 2)
                    .putLittleEndian(0, 2);
            if (ddl.before() == null) {
                bodies.addAll(List.of(
                        head(1, 128, id),
                        object.apply(101),
                        head(1, 124, id).putLittleEndian(1, 8).putLittleEndian(1, 8)));
            } else {
                bodies.add(
                        ddl.after() == null
                                ? object.apply(4)
                                : ddl.truncates()
                                        ? object.apply(11)
                                        : head(1, ddl.renames() ? 122 : ddl.adds() ? 102 : 169, id));
            }
        }
        byte[] sql = ddl.sql('"', Db2RowImages::type, " DATA CAPTURE CHANGES").getBytes(UTF_8);
        if (ddl.adds()) {
            ByteWriter statement = head(11, 4, idsOf(ddl.table()).get(0))
                    .put(new byte[8])
                    .putLittleEndian(1, 2)
                    .putLittleEndian(0, 4)
                    .putLittleEndian(sql.length, 4);
            bodies.add(statement
                    .putLittleEndian(1, 2)
                    .putLittleEndian(3, 2)
                    .putUtf8("APP")
                    .put(sql));
        }
        bodies.forEach(body -> add(0x4E, ddl.transaction(), body.toByteArray()));
    }
}
