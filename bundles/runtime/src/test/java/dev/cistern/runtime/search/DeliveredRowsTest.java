package dev.cistern.runtime.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.ColumnFills;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.storage.mvstore.MvStoreStorage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the rows that are found in a real log against a model of what a consumer holds. */
class DeliveredRowsTest implements LogWriter.Listener {
    private static final TableId BAG = TableId.of("db", "bag");
    private static final long ENOUGH_BYTES = 1 << 20;

    /** A row that a record added or removed. Its values follow later DDL. */
    private record Image(boolean isAdded, List<Long> values) {}

    private final MvStoreStorage storage = new MvStoreStorage();
    private final List<Column> columns = new ArrayList<>(List.of(number("a"), number("b")));

    /** The source's rows, of which a consumer has only those that the log has shown it. */
    private final List<List<Long>> source = new ArrayList<>();

    private final List<Image> logged = new ArrayList<>();
    private ChangeLog log;
    private LogWriter writer;

    @BeforeEach
    void open(@TempDir Path folder) {
        log = storage.open(
                folder, new LogOptions(Duration.ofDays(1), Long.MAX_VALUE, Duration.ZERO, 64 << 10, false, true));
        writer = log.openWriter(this);
    }

    @AfterEach
    void close() {
        writer.close();
        storage.close();
    }

    @ParameterizedTest
    @CsvSource({"1, 1000000", "2, 1000000", "3, 400", "4, 400", "5, 1", "6, 1"})
    void theRowsEqualTheModelInOnePassOrMany(int seed, long maxBytes) {
        Random random = new Random(seed);
        Stream.generate(() -> randomRow(random)).limit(20).forEach(source::add);
        for (int round = 0; round < 20; round++) {
            append(records -> IntStream.range(0, 30).forEach(i -> changeRandomRow(random, records)));
            append(records -> alterOrReplace(random, records));
            DeliveredRows rows = new DeliveredRows(log, table(), maxBytes);
            append(records -> IntStream.range(0, 5).forEach(i -> changeRandomRow(random, records)));

            assertThat(valuesOf(rows)).containsExactlyInAnyOrderElementsOf(replay());
        }
    }

    @Test
    void rowsAreFoundBetweenManyRecordsOfAnotherTable() {
        TableDefinition other = new TableDefinition(TableId.of("db", "other"), List.of(number("a")), List.of());
        for (long value = 0; value < 3; value++) {
            insert(List.of(value, value));
            append(records -> IntStream.range(0, 20_000).forEach(i -> {
                RecordWriter record = new RecordWriter().start(Op.INSERT, writer.defineSchema(other));
                record.images().integer(i);
                records.accept(record.encoded());
            }));
        }

        assertThat(valuesOf(new DeliveredRows(log, table(), ENOUGH_BYTES)))
                .containsExactly(List.of(2L, 2L), List.of(1L, 1L), List.of(0L, 0L));
    }

    static Stream<List<Column>> conversions() {
        Column text = Column.of("b", LogicalType.TEXT);
        return Stream.of(
                List.of(text, text.masked("key")),
                List.of(text.masked("key"), text.masked("other")),
                List.of(text, number("b")),
                Stream.of(LogicalType.TEXT, LogicalType.INTEGER)
                        .map(element -> new Column("b", LogicalType.ARRAY, element, "", -1, -1, true, null, List.of()))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("conversions")
    void noValueIsRepeatedUnderAnotherTypeOrMask(List<Column> beforeAndAfter) {
        columns.set(1, beforeAndAfter.get(0));
        insert(List.of(1L, 1L));
        columns.set(1, beforeAndAfter.get(1));
        insert(List.of(2L, 2L));

        assertThat(valuesOf(new DeliveredRows(log, table(), ENOUGH_BYTES))).containsExactly(List.of(2L, 2L));
    }

    private void changeRandomRow(Random random, ChangeSink records) {
        List<Long> before =
                source.isEmpty() || random.nextInt(5) < 2 ? null : source.remove(random.nextInt(source.size()));
        List<Long> after = before == null || random.nextBoolean() ? randomRow(random) : null;
        if (after != null) {
            source.add(after);
        }
        write(before == null ? Op.INSERT : after == null ? Op.DELETE : Op.UPDATE, before, after, records);
    }

    private void alterOrReplace(Random random, ChangeSink records) {
        String first = columns.get(0).name();
        String unused = "c" + writer.nextOffset();
        switch (random.nextInt(6)) {
            case 0 -> {
                source.clear();
                logged.clear();
                records.accept(start(Op.TRUNCATE).encoded());
            }
            case 1 -> {
                logged.clear();
                records.accept(start(Op.SNAPSHOT_BEGIN).encoded());
                source.forEach(row -> write(Op.READ, null, row, records));
            }
            case 2 -> {
                columns.set(0, number(unused));
                addColumn(first, new ColumnChanges(Map.of(first, unused), List.of()), records);
            }
            case 3 -> addColumn(unused, new ColumnChanges(Map.of(), List.of()), records);
            default -> {
                columns.remove(0);
                allRows().forEach(row -> row.remove(0));
                addColumn(first, new ColumnChanges(Map.of(), List.of(first)), records);
            }
        }
    }

    private void addColumn(String name, ColumnChanges changes, ChangeSink records) {
        columns.add(number(name));
        allRows().forEach(row -> row.add(7L));
        RecordWriter ddl = start(Op.DDL).field(Field.COLUMN_CHANGES, changes.encode());
        ColumnFills.write(ddl, columns, (column, cells) -> column.name().equals(name) && cells.integer(7) != null);
        records.accept(ddl.encoded());
    }

    private Stream<List<Long>> allRows() {
        return Stream.concat(source.stream(), logged.stream().map(Image::values));
    }

    private List<List<Long>> replay() {
        List<List<Long>> held = new ArrayList<>();
        for (Image image : logged) {
            if (image.isAdded) {
                held.add(image.values);
            } else {
                held.remove(image.values);
            }
        }
        return held;
    }

    private List<Long> randomRow(Random random) {
        return new ArrayList<>(random.longs(columns.size(), 0, 4).boxed().toList());
    }

    private void insert(List<Long> row) {
        append(records -> write(Op.INSERT, null, row, records));
    }

    private void write(Op op, List<Long> before, List<Long> after, ChangeSink records) {
        RecordWriter record = start(op);
        CellWriter cells = record.images();
        Stream.concat(
                        Stream.ofNullable(before).map(row -> new Image(false, new ArrayList<>(row))),
                        Stream.ofNullable(after).map(row -> new Image(true, new ArrayList<>(row))))
                .forEach(image -> {
                    logged.add(image);
                    image.values.forEach(cells::integer);
                });
        records.accept(record.encoded());
    }

    private RecordWriter start(Op op) {
        return new RecordWriter().start(op, writer.defineSchema(table()));
    }

    private TableDefinition table() {
        return new TableDefinition(BAG, List.copyOf(columns), List.of());
    }

    private void append(ChangeSource changes) {
        writer.append(new Commit(new TransactionInfo("tx", 1, Fields.NONE), "", changes), Position.of(new byte[0], ""));
        writer.sync();
    }

    private static List<List<Long>> valuesOf(DeliveredRows rows) {
        List<List<Long>> values = new ArrayList<>();
        rows.forEach(cells -> {
            Row row = Row.of(cells);
            values.add(IntStream.range(0, row.size()).mapToObj(row::integer).toList());
        });
        return values;
    }

    private static Column number(String name) {
        return Column.of(name, LogicalType.INTEGER);
    }

    @Override
    public void onDurable(Position position) {}

    @Override
    public void onFailure(CisternException failure) {
        throw failure;
    }
}
