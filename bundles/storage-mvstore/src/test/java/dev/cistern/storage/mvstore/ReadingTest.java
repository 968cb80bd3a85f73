package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadingTest {
    @TempDir
    Path folder;

    @Test
    void everyOffsetCanBeStartedAtInEverySegmentAfterReopening() {
        String id;
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            test.appendEachSynced(4, 148);
            id = test.log.id();
        }
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            assertThat(TestLog.segmentsIn(folder)).hasSizeGreaterThan(3);
            assertThat(test.log.id()).isEqualTo(id);
            test.verify();
            for (long offset = 0; offset < 600; offset++) {
                LogRecord record = test.log.cursorAt(offset).next();
                assertThat(List.of(record.offset(), record.transaction().id()))
                        .containsExactly(offset, String.valueOf(offset / 150 + 1));
            }
            assertThat(test.log.cursorAt(600).next()).isNull();
            assertThatThrownBy(() -> test.log.cursorAt(601)).isInstanceOf(OffsetOutOfRangeException.class);
        }
    }

    @Test
    void aSearchByTimeWorksWhenCommitTimesAreOutOfOrder() {
        Random random = new Random(1);
        long[] times = IntStream.range(0, 120)
                .mapToLong(i -> 100 + i + random.nextInt(15))
                .toArray();
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            LongStream.of(times).forEach(time -> test.append(28, time, row -> {}));
            test.writer.sync();
            for (long time = 90; time < 250; time++) {
                long wanted = time;
                int first = IntStream.range(0, 120)
                        .filter(i -> times[i] >= wanted)
                        .findFirst()
                        .orElse(120);
                assertThat(test.log.offsetAt(Instant.ofEpochSecond(time))).isEqualTo(first * 30L);
            }
            assertThat(test.log.offsetAt(Instant.MIN)).isZero();
            assertThat(test.log.offsetAt(Instant.MAX)).isEqualTo(3600);
        }
    }

    @Test
    void aWaitingCursorIsWokenByACommitAndByClosing() throws Exception {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            assertThat(test.log.cursorAt(0).await(Duration.ofMillis(1))).isFalse();
            ExecutorService consumer = Executors.newSingleThreadExecutor();
            Future<Boolean> woken = consumer.submit(() -> test.log.cursorAt(0).await(Duration.ofDays(1)));
            test.append(1);
            assertThat(woken.get()).isTrue();

            LogCursor atEnd = test.log.cursorAt(3);
            Future<Boolean> ended = consumer.submit(() -> atEnd.await(Duration.ofDays(1)));
            test.log.close();
            assertThatThrownBy(ended::get).hasMessageContaining("closed");
            consumer.shutdown();
        }
    }

    @Test
    void anInterruptDoesNotCloseTheLog() {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(4, 1000);
            Thread.currentThread().interrupt();
            test.log.putConsumerOffset("c", 5);
            assertThat(test.log.cursorAt(1).next().op()).isEqualTo(Op.INSERT);
            assertThat(Thread.interrupted()).isTrue();
            test.appendEachSynced(1, 1);
            test.verify();
        }
    }

    @Test
    void consumerOffsetsAreDurable() {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(1, 1);
            test.log.putConsumerOffset("größe", 3);
            test.log.putConsumerOffset("gone", 1);
            assertThat(List.of(test.log.removeConsumer("gone"), test.log.removeConsumer("gone")))
                    .containsExactly(true, false);
            assertThatThrownBy(() -> test.log.putConsumerOffset("ahead", 4))
                    .isInstanceOf(OffsetOutOfRangeException.class);
        }
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            assertThat(test.log.consumerOffsets()).isEqualTo(Map.of("größe", 3L));
        }
    }

    @Test
    void neitherWritingNorReplayingKeepsEverySegmentOpen() throws IOException {
        Path descriptors = Path.of("/proc/self/fd");
        assumeTrue(Files.isDirectory(descriptors));
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            test.appendEachSynced(30, 148);
            test.verify();
            try (Stream<Path> open = Files.list(descriptors)) {
                assertThat(open.filter(file -> isSegment(file.toFile())).count())
                        .isBetween(1L, 2L);
            }
        }
    }

    private boolean isSegment(File descriptor) {
        try {
            return descriptor
                    .getCanonicalPath()
                    .matches(Pattern.quote(folder.toRealPath().toString()) + ".*\\.mv");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
