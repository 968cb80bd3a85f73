package dev.cistern.runtime.state;

import dev.cistern.api.admin.TableCounts;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.common.memory.MemoryBudget;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts records by table as they enter the log. The counts are part of the log's state, so they become durable with their
 * transaction and are exact after a crash.
 */
public final class TableCounter {
    private static final String PREFIX = "count:";
    private static final int FORMAT_VERSION = 1;

    /** Tables with passing names must not let the state grow without end. */
    private static final int MAX_TABLES = 20_000;

    private static final int INSERTS = 0;
    private static final int UPDATES = 1;
    private static final int DELETES = 2;
    private static final int OTHERS = 3;
    private static final int BYTES = 4;
    private static final int LAST_MICROS = 5;

    private static final class Counts {
        final String key;
        final long[] figures;
        boolean changed;

        Counts(String key, long[] figures) {
            this.key = key;
            this.figures = figures;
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
        storedTables = writer.state(PREFIX).size();
    }

    /** By name. */
    public static List<TableCounts> of(ChangeLog log) {
        return log.state(PREFIX).entrySet().stream()
                .map(table -> {
                    long[] figures = decode(table.getValue());
                    String lastTime = Instant.EPOCH
                            .plus(figures[LAST_MICROS], ChronoUnit.MICROS)
                            .truncatedTo(ChronoUnit.MILLIS)
                            .toString();
                    return new TableCounts(
                            table.getKey().substring(PREFIX.length()),
                            figures[INSERTS],
                            figures[UPDATES],
                            figures[DELETES],
                            figures[OTHERS],
                            figures[BYTES],
                            lastTime);
                })
                .toList();
    }

    /** The same transaction, which is counted as the writer drains it. */
    public Commit counting(Commit commit) {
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
                                    PREFIX + writer.schema(id).table(), this::load));
        }
        Counts counts = last;
        if (counts != null) {
            counts.figures[op == Op.UPDATE ? UPDATES : op == Op.DELETE ? DELETES : op.hasAfter() ? INSERTS : OTHERS]++;
            counts.figures[BYTES] += length;
            if (!counts.changed) {
                counts.changed = true;
                changed.add(counts);
            }
        }
    }

    private void save(long timeMicros) {
        for (Counts counts : changed) {
            counts.changed = false;
            counts.figures[LAST_MICROS] = timeMicros;
            encoded.clear().put(FORMAT_VERSION);
            for (long figure : counts.figures) {
                encoded.putSignedVarLong(figure);
            }
            writer.putState(counts.key, encoded.toByteArray());
        }
        changed.clear();
        if (bySchema.size() > MemoryBudget.SHARED.cachedTables()) {
            bySchema.clear();
            byKey.clear();
            lastSchemaId = 0;
            last = null;
        }
    }

    /** Null for a table beyond the most that are counted. */
    private @Nullable Counts load(String key) {
        Optional<long[]> stored = writer.stateOf(key).map(TableCounter::decode);
        if (stored.isEmpty() && storedTables >= MAX_TABLES) {
            return null;
        }
        storedTables += stored.isEmpty() ? 1 : 0;
        return new Counts(key, stored.orElseGet(() -> new long[LAST_MICROS + 1]));
    }

    private static long[] decode(byte[] stored) {
        ByteReader in = new ByteReader(stored, 1, stored.length - 1);
        return LongStream.generate(in::signedVarLong).limit(LAST_MICROS + 1L).toArray();
    }
}
