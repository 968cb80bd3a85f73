package dev.cistern.storage.mvstore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.CisternException;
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
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.common.files.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A log of numbered transactions. Each transaction's records, position and state derive from its number, so the whole
 * log can be checked.
 */
final class TestLog implements AutoCloseable, LogWriter.Listener {
    static final LogOptions DEFAULTS =
            new LogOptions(Duration.ofDays(7), Long.MAX_VALUE, Duration.ZERO, 128 << 20, true, true);
    static final LogOptions SMALL_SEGMENTS =
            new LogOptions(Duration.ofDays(7), Long.MAX_VALUE, Duration.ZERO, 64 << 10, true, true);

    final AtomicLong nowMillis = new AtomicLong(1_000_000);
    final AtomicInteger lastDurable = new AtomicInteger();
    final AtomicReference<CisternException> failure = new AtomicReference<>();
    final SegmentedLog log;
    LogWriter writer;
    private int last;

    TestLog(Path folder, LogOptions options) {
        log = SegmentedLog.open(folder, options, () -> Instant.ofEpochMilli(nowMillis.get()), closed -> {});
        try {
            reopenWriter();
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    /** Takes a log that is open, without opening its writer. */
    TestLog(SegmentedLog log) {
        this.log = log;
    }

    void reopenWriter() {
        if (writer != null) {
            writer.close();
        }
        writer = log.openWriter(this);
        last = writer.positionAtOpen()
                .map(position -> Integer.parseInt(position.text()))
                .orElse(0);
    }

    void maintain() {
        log.runMaintenance();
        log.rewriteNextSegment();
    }

    /** The number of the last transaction. */
    int last() {
        return last;
    }

    /** Appends the next transaction, whose commit time in seconds is its number. */
    void append(int rows) {
        append(rows, last + 1, row -> {});
    }

    void append(int rows, long epochSecond, IntConsumer afterRow) {
        int number = ++last;
        TableSchema schema = writer.defineSchema(tableOf(number));
        RecordWriter records = new RecordWriter();
        writer.putState("last", String.valueOf(number).getBytes(UTF_8));
        writer.putState("odd", number % 2 == 1 ? new byte[0] : null);
        ChangeSource changes = sink -> IntStream.range(0, rows).forEach(row -> {
            records.start(Op.INSERT, schema).images().text(textOf(number, row));
            sink.accept(records.encoded());
            afterRow.accept(row);
        });
        TransactionInfo info = new TransactionInfo(String.valueOf(number), epochSecond * 1_000_000, Fields.NONE);
        writer.append(new Commit(info, String.valueOf(rows), changes), position(number));
    }

    void appendEachSynced(int transactions, int rows) {
        for (int i = 0; i < transactions; i++) {
            append(rows);
            writer.sync();
        }
    }

    /** Checks every retained record, and that the position and the state match the last transaction. */
    void verify() {
        LogCursor cursor = log.cursorAt(log.status().firstOffset());
        long offset = cursor.nextOffset();
        int number = -1;
        for (LogRecord record = cursor.next(); record != null; record = cursor.next()) {
            assertThat(record.op()).isEqualTo(Op.BEGIN);
            int next = Integer.parseInt(record.transaction().id());
            assertThat(next).isEqualTo(offset == 0 ? 1 : number < 0 ? next : number + 1);
            number = next;
            int row = 0;
            for (record = cursor.next(); record.op() == Op.INSERT; record = cursor.next()) {
                assertThat(record.after().text(0)).isEqualTo(textOf(number, row++));
                assertThat(record.schema().definition()).isEqualTo(tableOf(number));
            }
            assertThat(record.fields().text(Field.POSITION)).hasValue(String.valueOf(row));
            offset += row + 2;
            assertThat(record.offset()).isEqualTo(offset - 1);
        }
        assertThat(offset).isEqualTo(log.status().nextOffset());
        reopenWriter();
        assertThat(last).isEqualTo(number < 0 && offset > 0 ? last : Math.max(number, 0));
        assertThat(writer.stateWithPrefix("").get("last"))
                .isEqualTo(last == 0 ? null : String.valueOf(last).getBytes(UTF_8));
        assertThat(writer.stateWithPrefix("").containsKey("odd")).isEqualTo(last % 2 == 1);
    }

    @Override
    public void onDurable(Position position) {
        lastDurable.set(Integer.parseInt(position.text()));
    }

    @Override
    public void onFailure(CisternException cause) {
        failure.set(cause);
    }

    @Override
    public void close() {
        log.close();
    }

    static Position position(int number) {
        return Position.of(new byte[] {1}, String.valueOf(number));
    }

    /** Lists the names of a log's files, except for the lock and the reserve. */
    static List<String> dataFilesIn(Path folder) {
        try {
            return Folders.listNames(folder).stream()
                    .filter(name -> !name.matches("lock|reserve"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Path> segmentsIn(Path folder) {
        return dataFilesIn(folder).stream()
                .filter(name -> name.endsWith(".mv"))
                .sorted()
                .map(folder::resolve)
                .toList();
    }

    /** Returns a row's value: about 2,000 bytes of text, which compress to about 1,000. */
    private static String textOf(int number, int row) {
        byte[] noise = new byte[1000];
        new Random(number * 100_000L + row).nextBytes(noise);
        return "row " + row + " of " + number + HexFormat.of().formatHex(noise);
    }

    private static TableDefinition tableOf(int number) {
        return new TableDefinition(
                TableId.of("db", "t" + number % 3), List.of(Column.of("c" + number / 10, LogicalType.TEXT)), List.of());
    }
}
