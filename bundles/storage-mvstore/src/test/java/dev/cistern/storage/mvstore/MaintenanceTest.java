package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import dev.cistern.common.files.Folders;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaintenanceTest {
    private static final long EIGHT_DAYS = Duration.ofDays(8).toMillis();

    @TempDir
    Path folder;

    @Test
    void concurrentCommitsAreEachDurableWhenTheyReturn() {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(1, 50);
            IntStream.range(0, 16)
                    .mapToObj(id -> CompletableFuture.runAsync(
                            () -> {
                                for (long offset = 0; offset < 30; offset++) {
                                    test.log.putConsumerOffset("c" + id, offset);
                                    assertThat(ConsumerFile.offsetsIn(folder)).containsEntry("c" + id, offset);
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @Test
    void retentionByTimeKeepsUnreadRecords() {
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            test.appendEachSynced(5, 98);
            test.appendEachSynced(1, 1);
            test.log.putConsumerOffset("slow", 250);
            test.maintain();
            assertThat(test.log.status().firstOffset()).isZero();

            test.nowMillis.addAndGet(EIGHT_DAYS);
            test.maintain();
            assertThat(test.log.status().firstOffset()).isEqualTo(200);
            test.verify();

            test.log.removeConsumer("slow");
            test.maintain();
            assertThat(test.log.status().firstOffset())
                    .as("an idle log empties too")
                    .isEqualTo(503);
            assertThat(TestLog.segmentsIn(folder)).hasSize(1);
        }
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            assertThat(test.last()).isEqualTo(6);
            test.appendEachSynced(1, 1);
            test.verify();
        }
    }

    @Test
    void retentionBySizeRemovesUnreadRecordsAndFailsTheirCursor() {
        try (TestLog test =
                new TestLog(folder, new LogOptions(Duration.ofDays(7), 1 << 20, Duration.ZERO, 1 << 30, true, true))) {
            test.log.putConsumerOffset("slow", 0);
            test.appendEachSynced(30, 98);
            LogCursor overtaken = test.log.cursorAt(0);
            test.maintain();

            assertThat(test.log.status().sizeBytes()).isBetween(600_000L, 1L << 20);
            assertThatThrownBy(overtaken::next).isInstanceOfSatisfying(OffsetOutOfRangeException.class, e -> {
                assertThat(e.isRemoved()).isTrue();
                assertThat(e.firstOffset()).isEqualTo(test.log.status().firstOffset());
            });
            test.verify();
        }
    }

    @Test
    void aSparseSegmentIsRewrittenWhileACursorReadsIt() {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(200, 1);
        }
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            long sparse = test.log.status().sizeBytes();
            LogCursor reader = test.log.cursorAt(0);
            reader.next();
            test.nowMillis.addAndGet(Duration.ofDays(1).toMillis());
            test.maintain();

            assertThat(test.log.status().sizeBytes()).isLessThan(sparse / 4).isLessThan(260_000);
            assertThat(Stream.generate(reader::next).takeWhile(Objects::nonNull).count())
                    .isEqualTo(599);
            assertThat(test.log.offsetAt(Instant.ofEpochSecond(77))).isEqualTo(76 * 3);
            test.verify();
        }
    }

    @Test
    void commitsWithoutRecordsDoNotAccumulate() {
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            test.appendEachSynced(100, 0);
            assertThat(TestLog.segmentsIn(folder)).hasSize(1);
            assertThat(test.log.status().sizeBytes()).isLessThan(100_000);
        }
    }

    @Test
    void aRewriteLeavesNothingBehindAndSparesAHardLink(@TempDir Path backup) throws IOException {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(1200, 1);
            Path link = Files.createLink(
                    backup.resolve("segment"), TestLog.segmentsIn(folder).get(0));
            long bytes = Files.size(link);
            for (int round = 0; round < 2; round++) {
                test.nowMillis.addAndGet(Duration.ofDays(1).toMillis());
                test.maintain();
                test.appendEachSynced(1200, 1);
            }
            assertThat(link).hasSize(bytes);
            assertThat(bytes).isGreaterThan(8 << 20);
            assertThat(Folders.listNames(folder)).hasSize(6).noneMatch(name -> name.endsWith(".tmp"));
            test.verify();
        }
    }
}
