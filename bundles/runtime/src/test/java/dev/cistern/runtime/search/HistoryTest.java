package dev.cistern.runtime.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RowsRequest;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSink;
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
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.rows.KeepRules;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.RowWriter;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.filter.GlobFilterEngine;
import dev.cistern.rows.RocksRowStorage;
import dev.cistern.storage.mvstore.MvStoreStorage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks row histories and past rows against a model, on a real log with kept rows. */
class HistoryTest implements KeepRules, LogWriter.Listener {
    private static final int KEYS = 12;

    /** A row of the model. Its number stays the same through changes of its key. */
    private record ModelRow(int number, int key, int value) {}

    private final MvStoreStorage storage = new MvStoreStorage();
    private final RocksRowStorage rowStorage = new RocksRowStorage();
    private final List<ModelRow> rows = new ArrayList<>();
    private final Map<Integer, Set<Integer>> rowsByKey = new HashMap<>();
    private final Map<Integer, List<Long>> offsetsByRow = new HashMap<>();
    private final Map<Long, List<String>> states = new TreeMap<>();
    private ChangeLog log;
    private KeptRows kept;
    private LogWriter writer;
    private RowWriter rowWriter;
    private TableDefinition table;

    @BeforeEach
    void open(@TempDir Path folder) {
        log = storage.open(
                folder, new LogOptions(Duration.ofDays(1), Long.MAX_VALUE, Duration.ZERO, 64 << 10, false, true));
        kept = rowStorage.open(folder.resolve("rows"), log);
        writer = log.openWriter(this);
        rowWriter = kept.openWriter(this, writer);
    }

    @AfterEach
    void close() {
        writer.close();
        rowStorage.close();
        storage.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aHistoryHasEveryChangeOfEachRowThatHadTheKey(int seed) {
        runRandomHistory(new Random(seed), List.of(0), KEYS * 20);
        rowsByKey.forEach((key, numbers) -> {
            RecordFilter filter = RowHistory.filterOf(log, filterOf(table.id()), String.valueOf(key));
            assertThat(RecordSearch.stream(log.search(filter, 0, Long.MAX_VALUE, Order.OLDEST_FIRST))
                            .map(LogRecord::offset))
                    .isEqualTo(numbers.stream()
                            .flatMap(number -> offsetsByRow.get(number).stream())
                            .sorted()
                            .toList());
        });
    }

    @ParameterizedTest
    @CsvSource({"true, 1000000", "true, 5000", "false, 1000000", "false, 5000"})
    void pastRowsEqualTheModelInOnePassOrMany(boolean keyed, long bytesPerPass) throws InterruptedException {
        runRandomHistory(new Random(bytesPerPass), keyed ? List.of(0) : List.of(), KEYS);
        for (Map.Entry<Long, List<String>> state : states.entrySet()) {
            assertThat(pastRows(String.valueOf(state.getKey() + 1), null, bytesPerPass))
                    .containsExactlyInAnyOrderElementsOf(state.getValue());
            if (keyed) {
                assertThat(pastRows(String.valueOf(state.getKey()), "3", bytesPerPass))
                        .isEqualTo(state.getValue().stream()
                                .filter(row -> row.startsWith("3 "))
                                .toList());
            }
        }
    }

    @Test
    void aSnapshotThatWasStoredAheadOfOlderChangesDoesNotEndATimeRange() {
        create(List.of(0));
        append("snapshot:1", 100, sink -> sink.accept(start(Op.SNAPSHOT_BEGIN).encoded()));
        append("late", 20, sink -> sink.accept(change(null, new ModelRow(1, 1, 1))));
        long end = writer.nextOffset();
        append("later", 40, sink -> sink.accept(change(null, new ModelRow(2, 2, 2))));
        writer.sync();
        assertThat(Offsets.ofPastState(log, "1970-01-01T00:00:30Z")).isEqualTo(end);
    }

    @Test
    void aPastBehindAGapOrBeforeTheLogIsRefused() {
        create(List.of(0));
        append("a", 20, sink -> sink.accept(change(null, new ModelRow(1, 1, 1))));
        append("gap:1", 30, sink -> sink.accept(start(Op.GAP).encoded()));
        writer.sync();
        assertThatThrownBy(() -> pastRows("3", null, 1000))
                .hasMessageContaining("db.t0")
                .hasMessageContaining("changes are missing at offset 7");
        assertThatThrownBy(() -> pastRows("1969-01-01T00:00:00Z", null, 1000))
                .hasMessageContaining("The log starts at 1970-01-01T00:00:01Z");
    }

    private List<String> pastRows(String at, String key, long bytesPerPass) throws InterruptedException {
        RowsRequest request = new RowsRequest(FilterRules.EVERYTHING, key, at, null, null, false);
        try (RowsView view = kept.openView();
                RowQuery query = new RowQuery(
                        log,
                        view,
                        List.of(table.id()),
                        filterOf(table.id()),
                        request,
                        new HistoryMemory(bytesPerPass))) {
            return Stream.generate(query::next)
                    .takeWhile(Objects::nonNull)
                    .map(record ->
                            record.after().integer(0) + " " + record.after().integer(1))
                    .toList();
        }
    }

    private static TableFilter filterOf(TableId id) {
        return new GlobFilterEngine().compile(FilterRules.ofTables(id.toString(), null));
    }

    private void create(List<Integer> key) {
        table = new TableDefinition(
                TableId.of("db", "t0"),
                List.of(Column.of("id", LogicalType.INTEGER), Column.of("n", LogicalType.INTEGER)),
                key);
        append(
                "create",
                1,
                sink -> sink.accept(start(Op.DDL).field(Field.CREATED, 1).encoded()));
    }

    private void runRandomHistory(Random random, List<Integer> key, int keys) {
        create(key);
        for (int number = 0; number < 120; number++) {
            states.put(
                    writer.nextOffset(),
                    rows.stream().map(row -> row.key + " " + row.value).toList());
            append("t" + number, 1, sink -> {
                if (random.nextInt(30) == 0) {
                    String previous = table.id().table();
                    table = new TableDefinition(
                            TableId.of("db", "t" + (Integer.parseInt(previous.substring(1)) + 1) % 3),
                            table.columns(),
                            key);
                    sink.accept(
                            start(Op.DDL).field(Field.RENAMED_FROM, previous).encoded());
                }
                IntStream.rangeClosed(0, random.nextInt(5)).forEach(i -> changeRandomRow(random, keys, sink));
            });
        }
        writer.sync();
    }

    private void changeRandomRow(Random random, int keys, ChangeSink sink) {
        ModelRow before = rows.size() < 3 || (rows.size() < KEYS - 3 && random.nextInt(3) == 0)
                ? null
                : rows.remove(random.nextInt(rows.size()));
        int freeKey = random.ints(0, keys)
                .filter(key -> table.key().isEmpty() || rows.stream().noneMatch(row -> row.key == key))
                .findFirst()
                .orElseThrow();
        ModelRow after = before == null
                ? new ModelRow(offsetsByRow.size(), freeKey, 0)
                : random.nextInt(4) == 0
                        ? null
                        : new ModelRow(before.number, random.nextBoolean() ? freeKey : before.key, random.nextInt(2));
        if (after != null) {
            rows.add(after);
            rowsByKey.computeIfAbsent(after.key, key -> new HashSet<>()).add(after.number);
        }
        sink.accept(change(before, after));
        offsetsByRow
                .computeIfAbsent((after == null ? before : after).number, number -> new ArrayList<>())
                .add(writer.nextOffset() - 1);
    }

    private ByteWriter change(ModelRow before, ModelRow after) {
        RecordWriter record = start(before == null ? Op.INSERT : after == null ? Op.DELETE : Op.UPDATE);
        CellWriter cells = record.images();
        Stream.of(before, after)
                .filter(Objects::nonNull)
                .forEach(row -> cells.integer(row.key).integer(row.value));
        return record.encoded();
    }

    private RecordWriter start(Op op) {
        return new RecordWriter().start(op, writer.defineSchema(table));
    }

    private void append(String id, long epochSecond, ChangeSource changes) {
        TransactionInfo transaction = new TransactionInfo(id, epochSecond * 1_000_000, Fields.NONE);
        writer.append(
                new Commit(transaction, "", sink -> rowWriter.apply(changes, RowWriter.Reads.LOGGED, sink)),
                Position.of(new byte[0], id));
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
    public boolean keeps(TableId id) {
        return true;
    }

    @Override
    public boolean canRepair() {
        return true;
    }

    @Override
    public boolean captures(TableId id) {
        return true;
    }

    @Override
    public boolean hidesAnyOf(TableDefinition definition) {
        return false;
    }

    @Override
    public void onDurable(Position position) {}

    @Override
    public void onFailure(CisternException failure) {
        throw failure;
    }
}
