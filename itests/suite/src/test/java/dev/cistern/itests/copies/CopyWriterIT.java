package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.sink.NameReuse;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.sink.jdbc.JdbcSinkProvider;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Feeds seeded histories straight into the JDBC sink's writer, closes the writer at random offsets, and compares the
 * target with an in-memory model. The test itself serves as the writer's context.
 */
class CopyWriterIT implements SinkContext {
    private static final TableSchema TABLE = new TableSchema(
            1,
            new TableDefinition(
                    new TableId("far", "away", "t"),
                    Stream.of("k1", "k2", "a", "b")
                            .map(name -> new Column(
                                    name, LogicalType.INTEGER, null, "bigint", -1, -1, true, null, List.of()))
                            .toList(),
                    List.of(0, 1)));
    private static final TableSchema NAME_ONLY = new TableSchema(2, TableDefinition.nameOnly(TABLE.table()));

    private final List<String> warnings = new ArrayList<>();
    private final List<LogRecord> log = new ArrayList<>();
    private final Map<List<Long>, List<Long>> model = new HashMap<>();

    static Stream<String> targets() {
        Stream<String> others = MySqlServer.versions().size() > 1 ? Stream.of("postgres-15") : Stream.empty();
        return Stream.of(
                        Stream.of("postgres-18"),
                        others,
                        MySqlServer.versions().stream().filter(version -> !version.endsWith("5.7")))
                .flatMap(versions -> versions);
    }

    @ParameterizedTest
    @MethodSource("targets")
    void everyKindOfChangeLeavesTheTargetEqualToTheModel(String server) {
        Database target = server.startsWith("postgres")
                ? PostgresServer.shared(Integer.parseInt(server.substring("postgres-".length())))
                        .client()
                : MySqlServer.plain(server).client();
        target.recreate("written");
        Map<String, String> settings = CopyTarget.settings(target, "written", target.port());
        SinkTarget sinkTarget = new SinkTarget(
                "w", settings.get("url"), settings.get("user"), settings.get("password"), "", new Settings(Map.of()));
        Random random = new Random(server.hashCode());
        for (int round = 0; round < 12; round++) {
            for (int transaction = 0; transaction < 40; transaction++) {
                add(new RecordWriter()
                        .start(Op.BEGIN)
                        .field(Field.TRANSACTION, "t")
                        .field(Field.TIME, 0));
                random.ints(1 + random.nextInt(6), 0, 100).forEach(choice -> change(choice, random));
                add(new RecordWriter().start(Op.COMMIT));
            }
            deliver(sinkTarget, random, log.size() - random.nextInt(100));
            deliver(sinkTarget, random, Integer.MAX_VALUE);
            assertThat(TableContents.of(target, "written", "t"))
                    .containsExactlyInAnyOrderElementsOf(model.entrySet().stream()
                            .map(row -> "{a=%d, b=%d, k1=%d, k2=%d}"
                                    .formatted(
                                            row.getValue().get(0),
                                            row.getValue().get(1),
                                            row.getKey().get(0),
                                            row.getKey().get(1)))
                            .toList());
        }
        assertThat(warnings).singleElement().asString().contains("which the copy lacks");
    }

    /**
     * Writes records from the position stored in the target up to {@code droppedAt}, then closes without committing.
     */
    private void deliver(SinkTarget sinkTarget, Random random, int droppedAt) {
        try (SinkWriter writer = new JdbcSinkProvider().create(sinkTarget, this)) {
            long start = writer.connect().map(SinkPosition::nextOffset).orElse(0L);
            writer.commit(new SinkPosition(start, "run"));
            for (int offset = (int) start; offset < Math.min(droppedAt, log.size()); offset++) {
                writer.write(log.get(offset));
                if (log.get(offset).op() == Op.COMMIT && (random.nextInt(15) == 0 || offset == log.size() - 1)) {
                    writer.commit(new SinkPosition(offset + 1, "run"));
                }
            }
        }
    }

    /** Appends a random change. Keys are few, so they collide, and too large for a double to tell them apart. */
    private void change(int choice, Random random) {
        List<Long> key = List.of(Long.MAX_VALUE - random.nextInt(5), (long) random.nextInt(4));
        List<Long> other = List.of(Long.MAX_VALUE - random.nextInt(5), (long) random.nextInt(4));
        List<Long> values = List.of(random.nextLong(), random.nextLong());
        List<Long> previous = model.get(key);
        int unchanged = random.nextInt(4);
        if (choice == 0) {
            model.clear();
            add(new RecordWriter().start(Op.TRUNCATE, NAME_ONLY));
        } else if (choice < 10 || (previous == null && choice < 90)) {
            model.put(key, values);
            addRow(choice < 10 ? Op.READ : Op.INSERT, null, key, values, -1);
        } else if (previous == null) {
            // This updates a row that predates the store. The sink cannot insert it, because the image is incomplete.
            addRow(Op.UPDATE, key, key, values, 0);
        } else if (choice < 35) {
            model.remove(key);
            addRow(Op.DELETE, key, null, null, -1);
        } else {
            List<Long> next = choice < 60 && !model.containsKey(other) ? other : key;
            model.remove(key);
            model.put(
                    next,
                    List.of((unchanged == 0 ? previous : values).get(0), (unchanged == 1 ? previous : values).get(1)));
            addRow(Op.UPDATE, key, next, values, unchanged);
        }
    }

    private void addRow(Op op, List<Long> oldKey, List<Long> key, List<Long> values, int unchanged) {
        RecordWriter record = new RecordWriter().start(op, TABLE);
        CellWriter cells = record.images();
        if (oldKey != null) {
            cells.integer(oldKey.get(0)).integer(oldKey.get(1)).absent().absent();
        }
        if (key != null) {
            key.forEach(cells::integer);
            for (int i = 0; i < values.size(); i++) {
                if (i == unchanged) {
                    cells.absent();
                } else {
                    cells.integer(values.get(i));
                }
            }
        }
        add(record);
    }

    private void add(RecordWriter record) {
        byte[] bytes = record.encoded().toByteArray();
        log.add(new LogRecord().wrap(log.size(), bytes, 0, bytes.length, id -> id == 1 ? TABLE : NAME_ONLY));
    }

    @Override
    public Optional<String> sourceIdentity() {
        return Optional.empty();
    }

    @Override
    public boolean captures(TableId table) {
        return false;
    }

    @Override
    public String logId() {
        return "log";
    }

    @Override
    public Optional<InetSocketAddress> sourceAddress(int defaultPort) {
        return Optional.empty();
    }

    @Override
    public void requestRows(TableId table) {}

    @Override
    public NameReuse nextUseOf(TableId name) {
        return NameReuse.NONE;
    }

    @Override
    public boolean delivers(TableId table) {
        return true;
    }

    @Override
    public boolean canRepair() {
        return false;
    }

    @Override
    public void requestRepair(TableId table) {}

    @Override
    public MessageRenderer newMessageRenderer() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void warn(String topic, String text) {
        warnings.clear();
        warnings.add(text);
    }

    @Override
    public RecordRenderer newRenderer() {
        throw new UnsupportedOperationException();
    }

    @Override
    public void reportRetry(String reason) {
        throw new UnsupportedOperationException();
    }
}
