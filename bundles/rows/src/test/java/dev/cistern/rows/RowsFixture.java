package dev.cistern.rows;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.rows.KeepRules;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowWriter;
import dev.cistern.api.rows.RowWriter.Reads;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.storage.mvstore.MvStoreStorage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Kept rows on a real log, without the runtime. All tables are kept, and every value is an integer. */
final class RowsFixture implements KeepRules, LogWriter.Listener, AutoCloseable {
    private static final Position POSITION = Position.of(new byte[0], "0");

    private final Path folder;
    private final MvStoreStorage logs = new MvStoreStorage();
    private final RocksRowStorage storage = new RocksRowStorage();
    final ChangeLog log;
    private LogWriter writer;
    KeptRows rows;
    RowWriter rowWriter;

    RowsFixture(Path folder) {
        this.folder = folder;
        log = logs.open(
                folder, new LogOptions(Duration.ofDays(1), Long.MAX_VALUE, Duration.ZERO, Long.MAX_VALUE, false, true));
        open();
    }

    /** A table of nullable integers. A star before a name puts the column in the key. */
    static TableDefinition table(String name, String... columns) {
        return new TableDefinition(
                TableId.of("db", name),
                Stream.of(columns)
                        .map(column -> Column.of(column.replace("*", ""), LogicalType.INTEGER))
                        .toList(),
                IntStream.range(0, columns.length)
                        .filter(i -> columns[i].startsWith("*"))
                        .boxed()
                        .toList());
    }

    /** Encodes a record. Its cells are numbers, {@code null}, or {@code ?} for an absent cell. */
    ByteWriter record(Op op, TableDefinition table, Fields fields, String cells) {
        RecordWriter record =
                new RecordWriter().start(op, writer.defineSchema(table)).fields(fields);
        if (!cells.isEmpty()) {
            CellWriter out = record.images();
            for (String cell : cells.split(" ")) {
                switch (cell) {
                    case "?" -> out.absent();
                    case "null" -> out.sqlNull();
                    default -> out.integer(Long.parseLong(cell));
                }
            }
        }
        return record.encoded();
    }

    void commit(Op op, TableDefinition table, String cells) {
        commit(Reads.LOGGED, sink -> sink.accept(record(op, table, Fields.NONE, cells)));
    }

    void ddl(TableDefinition table, Fields fields) {
        commit(Reads.LOGGED, sink -> sink.accept(record(Op.DDL, table, fields, "")));
    }

    void create(TableDefinition table) {
        ddl(table, Fields.NONE.with(Field.CREATED, 1));
    }

    void read(Reads kind, TableDefinition table, Collection<String> found) {
        commit(kind, sink -> {
            sink.accept(record(Op.SNAPSHOT_BEGIN, table, Fields.NONE, ""));
            found.forEach(row -> sink.accept(record(Op.READ, table, Fields.NONE, row)));
            sink.accept(record(Op.SNAPSHOT_END, table, Fields.NONE.with(Field.OUTCOME, "done"), ""));
        });
    }

    void commit(Reads kind, ChangeSource changes) {
        writer.append(
                new Commit(new TransactionInfo("t", 0, Fields.NONE), "", sink -> rowWriter.apply(changes, kind, sink)),
                POSITION);
    }

    void checkpoint() {
        writer.sync();
        rowWriter.checkpoint();
    }

    /** Loses everything since the last checkpoint, by failing in the middle of a transaction. */
    void crash(TableDefinition table, String lostRow) {
        writer.sync();
        assertThatThrownBy(() -> commit(Reads.LOGGED, sink -> {
                    sink.accept(record(Op.INSERT, table, Fields.NONE, lostRow));
                    throw new IllegalStateException("crash");
                }))
                .hasMessage("crash");
        restart();
    }

    void restart() {
        rowWriter.close();
        writer.close();
        rows.close();
        open();
    }

    KeptTable.State stateOf(TableDefinition table) {
        return rowWriter.status(table.id()).orElseThrow().state();
    }

    List<TableId> lostRepairsIn(KeptRows other) {
        try (RowWriter successor = other.openWriter(this, writer)) {
            return successor.lostRepairs();
        }
    }

    List<String> keptRows(TableDefinition table) throws InterruptedException {
        return rowsIn(rows, table);
    }

    static List<String> rowsIn(KeptRows rows, TableDefinition table) throws InterruptedException {
        List<String> kept = new ArrayList<>();
        try (RowsView view = rows.openView()) {
            Supplier<LogRecord> records = view.records(List.of(table.id()));
            Stream.generate(records)
                    .takeWhile(Objects::nonNull)
                    .filter(record -> record.op() == Op.READ)
                    .forEach(record -> kept.add(textOf(record.after())));
        }
        return kept;
    }

    /** The log's row changes from an offset on, each as text such as {@code derived update 1 2 > 1 3}. */
    List<String> changesFrom(long offset) {
        writer.sync();
        return Stream.generate(log.cursorAt(offset)::next)
                .takeWhile(Objects::nonNull)
                .filter(record -> record.op() != Op.READ
                        && (record.op().hasBefore() || record.op().hasAfter()))
                .map(record -> ((record.isDerived() ? "derived " : "")
                                + record.op().label() + " " + textOf(record.before()) + " > " + textOf(record.after()))
                        .replace("  ", " ")
                        .strip())
                .toList();
    }

    long nextOffset() {
        return writer.nextOffset();
    }

    static String textOf(Row row) {
        return IntStream.range(0, row.size())
                .mapToObj(i -> !row.isKnown(i) ? "?" : row.isNull(i) ? "null" : String.valueOf(row.integer(i)))
                .collect(Collectors.joining(" "));
    }

    @Override
    public String settings() {
        return "";
    }

    @Override
    public boolean keepsAny() {
        return true;
    }

    @Override
    public boolean keeps(TableId table) {
        return true;
    }

    @Override
    public boolean canRepair() {
        return true;
    }

    @Override
    public boolean captures(TableId table) {
        return !table.table().equals("uncaptured");
    }

    @Override
    public boolean hidesAnyOf(TableDefinition table) {
        return false;
    }

    @Override
    public void onDurable(Position position) {}

    @Override
    public void onFailure(CisternException failure) {}

    @Override
    public void close() {
        writer.close();
        storage.close();
        logs.close();
    }

    private void open() {
        rows = storage.open(folder.resolve("rows"), log);
        writer = log.openWriter(this);
        rowWriter = rows.openWriter(this, writer);
    }
}
