package dev.cistern.storage.mvstore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.storage.mvstore.recovery.LogRepairer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Checks that a repaired log is intact, that its surviving transactions are complete and unchanged, and that a gap
 * marks every loss.
 */
class RepairTest {
    private static final LogOptions SEGMENTS =
            new LogOptions(Duration.ofDays(7), Long.MAX_VALUE, Duration.ZERO, 400 << 10, true, true);
    private static final int TRANSACTIONS = 30;
    private static final long NOW_MILLIS = 1_000_000;

    @TempDir
    Path folder;

    private String logId;
    private NavigableMap<Long, String> original;
    private List<Path> segments;
    private byte[] earlyManifest;

    @BeforeEach
    void closedLogOfRewrittenSealedAndActiveSegments() throws IOException {
        try (TestLog test = new TestLog(folder, SEGMENTS)) {
            for (int i = 1; i <= TRANSACTIONS; i++) {
                test.appendEachSynced(1, i % 3 == 0 ? 78 : 3);
                earlyManifest = i == 12 ? Files.readAllBytes(folder.resolve("manifest")) : earlyManifest;
            }
            test.log.putConsumerOffset("reader", 5);
            test.maintain();
            logId = test.log.id();
            original = readAll(test);
        }
        segments = TestLog.segmentsIn(folder);
        assertThat(segments).hasSize(3);
    }

    @Test
    void anIntactLogIsUnchanged() {
        assertThat(repair()).isEmpty();
        assertThat(TestLog.segmentsIn(folder)).isEqualTo(segments);
        assertThat(assertRepaired(TRANSACTIONS)).isZero();
    }

    @Test
    void aFlippedBitLosesOnlyTheTransactionsOfItsBlock() throws IOException {
        flip(segments.get(1), Files.size(segments.get(1)) / 2 + 2000);

        assertThat(String.join(" ", repair())).contains(segments.get(1).getFileName() + " was damaged", "were lost");
        assertThat(assertRepaired(TRANSACTIONS)).isBetween(5, 90);
        assertThat(Path.of(segments.get(1) + ".replaced")).exists();
    }

    @Test
    void aMissingSegmentBecomesAGapThatASearchByTimeFinds() throws IOException {
        Files.delete(segments.get(1));
        long from = Long.parseLong(segments.get(1).getFileName().toString().split("-")[0]);
        repair();

        assertThat(assertRepaired(TRANSACTIONS)).isGreaterThan(200);
        try (TestLog test = new TestLog(folder, SEGMENTS)) {
            long second = Long.parseLong(original.get(from).split(" ")[1]) + 2;
            LogCursor cursor = test.log.cursorAt(test.log.offsetAt(Instant.ofEpochSecond(second)));
            cursor.next();
            assertThat(cursor.next().fields().text(Field.REASON).orElseThrow()).startsWith("Offsets " + from + " to");
        }
    }

    @Test
    void aLostEndIsReadAgainUnderOffsetsThatWereNeverUsed() throws IOException {
        truncateBy(segments.get(2), 4096);

        assertThat(String.join(" ", repair())).contains("lost its end", "resumes from 29,");
        assertThat(assertRepaired(TRANSACTIONS - 1)).isEqualTo(80);
    }

    @Test
    void aRestoredLogSendsAConsumerBeyondItsEndToAGap() {
        LogRepairer.repair(folder, logId, true, NOW_MILLIS);

        assertThat(assertRepaired(TRANSACTIONS)).isZero();
        try (TestLog test = new TestLog(folder, SEGMENTS)) {
            LogCursor ahead = test.log.cursorAt(original.size() + 5000);
            assertThat(List.of(ahead.next().op(), ahead.next().op())).containsExactly(Op.BEGIN, Op.GAP);
        }
    }

    @Test
    void aMissingOrStaleManifestLosesNoRecord() throws IOException {
        Files.write(folder.resolve("manifest"), earlyManifest);
        assertThat(repair()).singleElement().asString().contains("older than the segments");
        Files.delete(folder.resolve("manifest"));
        assertThat(repair()).singleElement().asString().contains("manifest was damaged: it is missing");
        assertThat(assertRepaired(TRANSACTIONS)).isZero();
    }

    @Test
    void damagedOffsetsOfConsumersAreReportedAsLost() throws IOException {
        flip(folder.resolve("consumers"), 2);
        assertThat(repair()).singleElement().asString().contains("cdc:seek");
        assertThat(assertRepaired(TRANSACTIONS)).isZero();
    }

    @Test
    void aLaterFormatIsNotTakenForDamage() throws IOException {
        CorruptionTest.markAsNewerFormat(folder.resolve("manifest"));
        assertThatThrownBy(this::repair).hasMessageContaining("format version 3");
    }

    @Test
    void aFileThatCannotBeOpenedIsNotTakenForDamage() throws IOException {
        Files.delete(segments.get(1));
        Files.createSymbolicLink(segments.get(1), segments.get(1));
        assertThatThrownBy(this::repair).hasMessageContaining("Cannot open " + segments.get(1));
    }

    @Test
    void aRepairThatCrashesCanBeRunAgain() throws IOException {
        flip(segments.get(1), Files.size(segments.get(1)) / 2 + 2000);
        truncateBy(segments.get(2), 4096);
        CrashImages<String> images = new CrashImages<>(folder, () -> "");
        try (images) {
            repair();
        }

        assertThat(images.all()).hasSizeGreaterThan(15);
        for (CrashImages.Image<String> image : images.all()) {
            image.writeTo(folder);
            repair();
            assertThat(assertRepaired(TRANSACTIONS - 1)).isBetween(85, 170);
        }
    }

    @Test
    void anyDamageIsRepaired() throws IOException {
        Map<String, byte[]> intact = new HashMap<>();
        for (String name : TestLog.dataFilesIn(folder)) {
            intact.put(name, Files.readAllBytes(folder.resolve(name)));
        }
        Random random = new Random(1);
        int lossy = 0;
        for (int round = 0; round < 80; round++) {
            new CrashImages.Image<>(intact, "").writeTo(folder);
            for (Path segment : segments) {
                int size = (int) Files.size(segment);
                switch (random.nextInt(7)) {
                    case 0 -> Files.delete(segment);
                    case 1 -> truncateBy(segment, random.nextInt(size));
                    case 2 ->
                        flip(
                                segment,
                                random.ints(1 + random.nextInt(4), 0, size)
                                        .asLongStream()
                                        .toArray());
                    case 3 -> wipe(segment, random.nextInt(size / 4096) * 4096);
                    default -> assertThat(segment).exists();
                }
            }
            repair();
            lossy += assertRepaired(0) > 0 ? 1 : 0;
        }
        assertThat(lossy).isGreaterThan(50);
    }

    private List<String> repair() {
        return LogRepairer.repair(folder, logId, false, NOW_MILLIS).findings();
    }

    /**
     * Checks the repaired log, and returns the number of lost records.
     *
     * @param lastKept the transaction after which capture must resume; 0 to accept any
     */
    private int assertRepaired(int lastKept) {
        assertThat(repair()).as("a second repair").isEmpty();
        try (TestLog test = new TestLog(folder, SEGMENTS)) {
            assertThat(test.log.id()).isEqualTo(logId);
            assertThat(test.last()).isEqualTo(lastKept == 0 ? test.last() : lastKept);
            assertThat(test.writer.stateWithPrefix("").get("last"))
                    .isEqualTo(
                            test.last() == 0
                                    ? null
                                    : String.valueOf(test.last()).getBytes(UTF_8));
            assertThat(test.log.status().nextOffset()).isGreaterThan(original.lastKey());
            NavigableMap<Long, String> kept = readAll(test);
            assertLossesAreAnnounced(kept);

            test.appendEachSynced(8, 2);
            test.nowMillis.addAndGet(Duration.ofDays(1).toMillis());
            test.maintain();
            test.maintain();
            NavigableMap<Long, String> later = readAll(test);
            assertThat(later.headMap(kept.lastKey(), true))
                    .as("after a rewrite")
                    .isEqualTo(kept);
            assertThat(test.log.verify().records()).isEqualTo(later.size()).isEqualTo(kept.size() + 32);
            assertThat(test.log.status().warnings()).noneMatch(warning -> warning.contains("damaged"));
            return (int) original.entrySet().stream()
                    .filter(record -> !record.getValue().equals(kept.get(record.getKey())))
                    .count();
        }
    }

    private void assertLossesAreAnnounced(NavigableMap<Long, String> kept) {
        StringBuilder ops = new StringBuilder();
        long expected = 0;
        for (Map.Entry<Long, String> record : kept.entrySet()) {
            boolean ofGap = record.getValue().contains(" gap:");
            if (!ofGap) {
                assertThat(record.getKey()).isEqualTo(expected);
                assertThat(record.getValue()).isEqualTo(original.get(expected));
            }
            ops.append(record.getValue().charAt(0));
            expected = record.getKey() + 1;
        }
        assertThat(ops).as("whole transactions").matches("(B(I++|G)C)++");
    }

    private static NavigableMap<Long, String> readAll(TestLog test) {
        NavigableMap<Long, String> records = new TreeMap<>();
        LogCursor cursor = test.log.cursorAt(0);
        for (LogRecord record = cursor.next(); record != null; record = cursor.next()) {
            String row = record.op() == Op.INSERT
                    ? record.schema().definition() + record.after().text(0)
                    : "";
            records.put(
                    record.offset(), record.op() + " " + record.transaction().id() + " " + row.hashCode());
        }
        return records;
    }

    private static void flip(Path file, long... positions) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        for (long position : positions) {
            bytes[(int) position] ^= 1;
        }
        Files.write(file, bytes);
    }

    private static void wipe(Path file, int sector) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, sector, sector + 4096, (byte) 0);
        Files.write(file, bytes);
    }

    private static void truncateBy(Path file, int bytes) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.setLength(open.length() - bytes);
        }
    }
}
