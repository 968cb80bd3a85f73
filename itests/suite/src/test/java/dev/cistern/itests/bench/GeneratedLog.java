package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.storage.mvstore.MvStoreStorage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Writes a log without an index, as an earlier release leaves it. No source could supply 100 million changes in a
 * benchmark's time, so they go straight to the storage.
 *
 * @param textBytes the length of a row's text, which is random hex digits
 */
record GeneratedLog(long records, int textBytes) implements LogWriter.Listener {
    private static final int TRANSACTION_ROWS = 1000;
    private static final TableDefinition TABLE = new TableDefinition(
            TableId.of("bench", "t"),
            List.of(
                    Column.of("id", LogicalType.INTEGER),
                    Column.of("k", LogicalType.INTEGER),
                    Column.of("c", LogicalType.TEXT)),
            List.of(0));

    /** Six of ten transactions insert ascending keys, and the others update random rows. Returns the number of keys. */
    long writeTo(Path folder) {
        SplittableRandom random = new SplittableRandom(1);
        RecordWriter record = new RecordWriter();
        AtomicLong keys = new AtomicLong();
        try (MvStoreStorage storage = new MvStoreStorage();
                ChangeLog log = storage.open(
                        folder,
                        new LogOptions(
                                Duration.ofDays(7), Long.MAX_VALUE, Duration.ofMillis(10), 128 << 20, true, false));
                LogWriter writer = log.openWriter(this)) {
            TableSchema schema = writer.defineSchema(TABLE);
            for (long number = 0; writer.nextOffset() < records; number++) {
                Op op = number % 10 < 6 ? Op.INSERT : Op.UPDATE;
                ChangeSource changes =
                        sink -> IntStream.range(0, TRANSACTION_ROWS).forEach(row -> {
                            long key = op == Op.INSERT ? keys.getAndIncrement() : random.nextLong(keys.get());
                            byte[] text = new byte[textBytes];
                            for (int i = 0; i < textBytes; i += 15) {
                                byte[] digits = HexFormat.of()
                                        .toHexDigits(random.nextLong())
                                        .getBytes(UTF_8);
                                System.arraycopy(digits, 0, text, i, Math.min(15, textBytes - i));
                            }
                            CellWriter cells = record.start(op, schema).images();
                            IntStream.range(0, op == Op.INSERT ? 1 : 2)
                                    .forEach(image -> cells.integer(key)
                                            .integer(random.nextInt(1_000_000))
                                            .bytes(text, 0, textBytes));
                            sink.accept(record.encoded());
                        });
                String id = "tx" + number;
                writer.append(
                        new Commit(
                                new TransactionInfo(id, System.currentTimeMillis() * 1000, Fields.NONE), id, changes),
                        Position.of(new byte[0], id));
            }
        }
        return keys.get();
    }

    @Override
    public void onDurable(Position position) {}

    @Override
    public void onFailure(CisternException failure) {
        throw failure;
    }
}
