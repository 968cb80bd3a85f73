package dev.cistern.runtime.commit;

import dev.cistern.api.admin.TableCounts;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.common.memory.MemoryBudget;
import dev.cistern.runtime.state.StateCodec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts records by table as they enter the log. The counts are part of the log's state, so they become durable with
 * their transaction and are exact after a crash. It uses a codec with a bounded cache, not a {@code StateMap}, which
 * would keep the counts of every table in memory. Used under the log writer's lock.
 */
public final class TableCounter implements CommitStage {

    /** Bounds the size of the state, which tables with ever new names would otherwise grow without limit. */
    private static final int MAX_TABLES = 20_000;

    private static final int INSERTS = 0;
    private static final int UPDATES = 1;
    private static final int DELETES = 2;
    private static final int OTHERS = 3;
    private static final int BYTES = 4;
    private static final int LAST_MICROS = 5;
    private static final int READS = 6;

    /** A table's value is a signed varint for each of the indexes above; format version 1 lacks the last. Its key is its qualified name. */
    private static final StateCodec<long[]> COUNTS = StateCodec.versioned(
            "count:",
            (values, out) -> {
                for (long value : values) {
                    out.putSignedVarLong(value);
                }
            },
            in -> LongStream.generate(() -> in.hasRemaining() ? in.signedVarLong() : 0)
                    .limit(READS + 1L)
                    .toArray());

    private static final class Counts {
        final String key;
        final long[] values;
        boolean changed;

        Counts(String key, long[] values) {
            this.key = key;
            this.values = values;
        }
    }

    private final LogWriter writer;
    private final Map<String, Counts> byKey = new HashMap<>();
    private final Map<Integer, Counts> bySchema = new HashMap<>();
    private final List<Counts> changed = new ArrayList<>();

    private final ByteWriter encoded = new ByteWriter();
    private int storedTables;
    private int lastSchemaId;
    private @Nullable Counts last;

    public TableCounter(LogWriter writer) {
        this.writer = writer;
        storedTables = writer.stateWithPrefix(COUNTS.prefix()).size();
    }

    /** The stored counts of a log, sorted by table name. */
    public static List<TableCounts> of(ChangeLog log) {
        return COUNTS.decodeAll(log.stateWithPrefix(COUNTS.prefix())).entrySet().stream()
                .map(table -> toTableCounts(table.getKey(), table.getValue()))
                .toList();
    }

    private static TableCounts toTableCounts(String table, long[] values) {
        String lastTime =
                Instant.ofEpochMilli(Math.floorDiv(values[LAST_MICROS], 1000)).toString();
        return new TableCounts(
                table,
                values[INSERTS],
                values[UPDATES],
                values[DELETES],
                values[READS],
                values[OTHERS],
                values[BYTES],
                lastTime);
    }

    @Override
    public Commit wrap(Commit commit, Position after, Origin origin) {
        return new Commit(commit.transaction(), commit.end(), sink -> {
            commit.changes().drainTo((data, offset, length) -> {
                count(data, offset, length);
                sink.accept(data, offset, length);
            });
            save(commit.transaction().timeMicros());
        });
    }

    private void count(byte[] data, int offset, int length) {
        Op op = Op.of(data[offset]);
        int schemaId = RecordWriter.schemaIdOf(data, offset, length);
        if (schemaId != lastSchemaId) {
            lastSchemaId = schemaId;
            last = schemaId == 0
                    ? null
                    : bySchema.computeIfAbsent(
                            schemaId,
                            id -> byKey.computeIfAbsent(
                                    COUNTS.prefix() + writer.schema(id).table(), this::load));
        }
        Counts counts = last;
        if (counts != null) {
            counts.values[indexOf(op)]++;
            counts.values[BYTES] += length;
            if (!counts.changed) {
                counts.changed = true;
                changed.add(counts);
            }
        }
    }

    private static int indexOf(Op op) {
        return switch (op) {
            case INSERT -> INSERTS;
            case UPDATE -> UPDATES;
            case DELETE -> DELETES;
            case READ -> READS;
            default -> OTHERS;
        };
    }

    private void save(long timeMicros) {
        for (Counts counts : changed) {
            counts.changed = false;
            counts.values[LAST_MICROS] = timeMicros;
            writer.putState(counts.key, COUNTS.encode(counts.values, encoded));
        }
        changed.clear();
        if (bySchema.size() > MemoryBudget.SHARED.maxCachedTables()) {
            bySchema.clear();
            byKey.clear();
            lastSchemaId = 0;
            last = null;
        }
    }

    /** Returns null for a new table once {@link #MAX_TABLES} are counted. */
    private @Nullable Counts load(String key) {
        Optional<long[]> stored = writer.stateValue(key).map(COUNTS::decode);
        if (stored.isEmpty() && storedTables >= MAX_TABLES) {
            return null;
        }
        storedTables += stored.isEmpty() ? 1 : 0;
        return new Counts(key, stored.orElseGet(() -> new long[READS + 1]));
    }
}
