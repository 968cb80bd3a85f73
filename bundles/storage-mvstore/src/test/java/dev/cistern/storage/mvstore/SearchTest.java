package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.storage.SearchTerms;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.common.files.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A search through the index must return what reading every record does. */
class SearchTest {
    private static final int KEYS = 50_000;
    private static final List<TableDefinition> TABLES = Stream.of("busy", "rare")
            .map(name -> new TableDefinition(
                    TableId.of("db", name),
                    List.of(Column.of("id", LogicalType.INTEGER), Column.of("text", LogicalType.TEXT)),
                    List.of(0)))
            .toList();

    @TempDir
    Path folder;

    private final Random random = new Random(25);
    private int transactions;

    @Test
    void searchesAgreeWithAScanAtEveryStageOfTheIndex() {
        try (TestLog test = new TestLog(folder, options(Long.MAX_VALUE, true))) {
            for (int round = 0; round < 4; round++) {
                append(test, 150);
                assertSearchesAgree(test.log);
                test.maintain();
                test.log.buildIndexFile();
                assertSearchesAgree(test.log);
                buildIndex(test.log);
                assertSearchesAgree(test.log);
            }
            assertThat(test.log.status().index().unindexedRecords()).isLessThan(8192);
            assertThat(test.log.keyDefinitions(table -> table.table().equals("rare")))
                    .containsExactly(TABLES.get(1).withKeyAnd(List.of()));
        }
    }

    @Test
    void aTransactionLargerThanAnIndexFileIsCountedOnce() {
        try (TestLog test = new TestLog(folder, options(Long.MAX_VALUE, true))) {
            test.append(3);
            test.append(20_000);
            test.appendEachSynced(2, 5);
            buildIndex(test.log);
            assertThat(test.log.largestTransactions(0, Long.MAX_VALUE))
                    .extracting(TransactionSummary::changes)
                    .containsExactly(20_000L, 5L, 5L, 3L);
        }
    }

    @Test
    void aSearchForAKeyReadsFewRecords() {
        try (TestLog test = new TestLog(folder, options(Long.MAX_VALUE, true))) {
            append(test, 600);
            buildIndex(test.log);
            AtomicLong tested = new AtomicLong();
            RecordFilter counting = new RecordFilter(keyFilter(7).terms(), record -> tested.incrementAndGet() < 0);
            assertThat(test.log
                            .search(counting, 0, Long.MAX_VALUE, Order.OLDEST_FIRST)
                            .next())
                    .isNull();
            assertThat(tested.get()).isBetween(1L, test.log.nextOffset() / 3);
        }
    }

    @Test
    void aDamagedOrForeignFileIsIgnoredAndBuiltAgain() throws IOException {
        try (TestLog test = new TestLog(folder, options(Long.MAX_VALUE, true))) {
            append(test, 300);
            buildIndex(test.log);
        }
        List<String> names = indexFiles();
        for (int i = 0; i < names.size(); i++) {
            Path file = folder.resolve("index").resolve(names.get(i));
            byte[] bytes = Files.readAllBytes(file);
            bytes[random.nextInt(i % 3 == 0 ? 8 : bytes.length)] ^= 0x40;
            Files.write(file, i % 3 == 1 ? Arrays.copyOf(bytes, bytes.length / 2) : bytes);
        }
        Files.writeString(folder.resolve("index/00000000000900000000-900000001.idx"), "beyond the end");
        try (TestLog test = new TestLog(folder, options(Long.MAX_VALUE, true))) {
            assertSearchesAgree(test.log);
            assertThat(indexFiles()).hasSizeLessThan(names.size());
            buildIndex(test.log);
            assertThat(indexFiles()).isEqualTo(names);
            assertSearchesAgree(test.log);
        }
    }

    @Test
    void theIndexGoesWithItsSegmentsOrItsSetting() throws IOException {
        try (TestLog test = new TestLog(folder, options(Long.MAX_VALUE, true))) {
            append(test, 400);
            buildIndex(test.log);
            test.log.configure(options(1 << 20, true));
            test.maintain();
            assertThat(test.log.status().firstOffset()).isPositive();
            assertThat(Long.parseLong(indexFiles().get(0).split("-")[0]))
                    .isEqualTo(test.log.status().firstOffset());
            assertSearchesAgree(test.log);

            test.log.configure(options(1 << 20, false));
            test.maintain();
            assertThat(test.log.buildIndexFile()).isFalse();
            assertThat(indexFiles()).isEmpty();
        }
    }

    private static LogOptions options(long retentionBytes, boolean index) {
        return new LogOptions(Duration.ofDays(7), retentionBytes, Duration.ZERO, 600 << 10, true, index);
    }

    private static void buildIndex(SegmentedLog log) {
        assertThat(IntStream.range(0, 1000).anyMatch(i -> !log.buildIndexFile()))
                .isTrue();
    }

    private List<String> indexFiles() throws IOException {
        return Folders.listNames(folder.resolve("index")).stream().sorted().toList();
    }

    /** Most transactions are small. A few span many blocks. */
    private void append(TestLog test, int count) {
        RecordWriter records = new RecordWriter();
        for (int i = 0; i < count; i++) {
            TableSchema schema = test.writer.defineSchema(TABLES.get(random.nextInt(30) == 0 ? 1 : 0));
            int rows = 1 + random.nextInt(random.nextInt(25) == 0 ? 9000 : 20);
            ChangeSource changes = sink -> IntStream.range(0, rows).forEach(row -> {
                Op op = row % 5 == 0 ? Op.UPDATE : Op.INSERT;
                CellWriter cells = records.start(op, schema).images();
                IntStream.range(0, op == Op.UPDATE ? 2 : 1)
                        .forEach(image -> cells.integer(random.nextInt(KEYS)).text("x".repeat(90) + random.nextLong()));
                sink.accept(records.encoded());
            });
            transactions++;
            test.writer.append(
                    new Commit(new TransactionInfo("t" + transactions, transactions * 1000L, Fields.NONE), "", changes),
                    TestLog.position(transactions));
            if (random.nextInt(20) == 0) {
                test.writer.sync();
            }
        }
        test.writer.sync();
    }

    private void assertSearchesAgree(SegmentedLog log) {
        long first = log.status().firstOffset();
        String tx = "t" + (transactions - random.nextInt(100));
        List<RecordFilter> filters = List.of(
                keyFilter(random.nextInt(KEYS)),
                keyFilter(random.nextInt(KEYS)),
                new RecordFilter(
                        Set.of(SearchTerms.ofTransaction(tx)),
                        record -> record.transaction().id().equals(tx)),
                new RecordFilter(
                        Set.of(new SearchTerms(TABLES.get(1)).ofOp(Op.UPDATE)),
                        record -> record.op() == Op.UPDATE
                                && record.schema().definition().equals(TABLES.get(1))));
        for (RecordFilter filter : filters) {
            long from = first + random.nextInt(2) * random.nextLong((log.nextOffset() - first) / 2);
            long to = log.nextOffset() - random.nextInt(2) * random.nextInt(1000);
            List<Long> expected = new ArrayList<>(records(log.cursorAt(from))
                    .filter(record -> record.offset() < to)
                    .filter(filter.test())
                    .map(LogRecord::offset)
                    .toList());
            assertThat(records(log.search(filter, from, to, Order.OLDEST_FIRST)).map(LogRecord::offset))
                    .isEqualTo(expected);
            Collections.reverse(expected);
            assertThat(records(log.search(filter, from, to, Order.NEWEST_FIRST)).map(LogRecord::offset))
                    .isEqualTo(expected);
        }
        long from = log.offsetAt(Instant.ofEpochMilli(random.nextInt(transactions / 2)));
        Map<String, Long> sizes = records(log.cursorAt(from))
                .filter(record -> record.op().changesRow())
                .collect(Collectors.groupingBy(record -> record.transaction().id(), Collectors.counting()));
        List<TransactionSummary> largest = log.largestTransactions(from, Long.MAX_VALUE);
        assertThat(largest)
                .allMatch(summary -> sizes.get(summary.tx()) == summary.changes())
                .extracting(TransactionSummary::changes)
                .isEqualTo(sizes.values().stream()
                        .sorted(Comparator.reverseOrder())
                        .limit(20)
                        .toList());
    }

    private static RecordFilter keyFilter(int key) {
        ByteWriter cells = new ByteWriter();
        new CellWriter(cells).integer(key);
        return new RecordFilter(
                Set.of(new SearchTerms(TABLES.get(0)).ofKey(Row.of(cells.toByteArray()))),
                record -> record.op().hasAfter()
                        && record.schema().definition().equals(TABLES.get(0))
                        && (record.after().integer(0) == key
                                || (record.op().hasBefore() && record.before().integer(0) == key)));
    }

    private static Stream<LogRecord> records(LogCursor cursor) {
        return Stream.generate(cursor::next).takeWhile(Objects::nonNull);
    }
}
