package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.LogOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    @TempDir
    Path root;

    @Test
    void aRepeatedBackupWritesOnlyTheNewRecordsEvenAfterARewrite() {
        try (TestLog test = new TestLog(root.resolve("log"), TestLog.DEFAULTS)) {
            test.appendEachSynced(200, 1);
            long first = backUp(test, "first", "none");
            test.maintain();
            test.appendEachSynced(1, 1);
            assertThat(backUp(test, "second", "first")).isLessThan(first / 20);
        }
        assertRestores("second", 201 * 3);
    }

    @Test
    void aBackupInTheMiddleOfALargeTransactionEndsBeforeIt() {
        try (TestLog test = new TestLog(root.resolve("log"), TestLog.DEFAULTS)) {
            test.appendEachSynced(5, 1);
            test.append(200_000, 6, row -> {
                if (row == 199_000) {
                    backUp(test, "during", "none");
                }
            });
            test.writer.sync();
            test.verify();
        }
        assertRestores("during", 5 * 3);
    }

    @Test
    void backupsStayWholeWhileRetentionAndRewritesRun() {
        LogOptions tight = new LogOptions(Duration.ofDays(7), 512 << 10, Duration.ZERO, 64 << 10, true, true);
        try (TestLog test = new TestLog(root.resolve("log"), tight)) {
            CompletableFuture<Void> writing =
                    CompletableFuture.runAsync(() -> test.appendEachSynced(600, 5), task -> new Thread(task).start());
            List<CompletableFuture<Void>> upkeep = Stream.<Runnable>of(
                            test.log::runMaintenance, test.log::rewriteNextSegment)
                    .map(task -> CompletableFuture.runAsync(
                            () -> {
                                while (!writing.isDone()) {
                                    task.run();
                                    LockSupport.parkNanos(1_000_000);
                                }
                            },
                            loop -> new Thread(loop).start()))
                    .toList();
            int backups = 0;
            while (!writing.isDone()) {
                backUp(test, "b" + ++backups, "b" + (backups - 1));
            }
            writing.join();
            upkeep.forEach(CompletableFuture::join);
            assertThat(test.log.status().warnings()).noneMatch(warning -> warning.contains(".mv"));
            test.verify();
            for (int backup = 1; backup <= backups; backup++) {
                try (SegmentedLog restored = open("b" + backup, 0)) {
                    assertThat(restored.verify().records()).isPositive();
                }
            }
        }
    }

    @Test
    void aLaterRestoreOfTheSameBackupSkipsWhatAnEarlierOneCanHaveWritten() {
        try (TestLog test = new TestLog(root.resolve("log"), TestLog.DEFAULTS)) {
            test.appendEachSynced(1, 1);
            backUp(test, "one", "none");
            backUp(test, "two", "none");
        }
        try (SegmentedLog early = open("one", 1);
                SegmentedLog late = open("two", 25)) {
            assertThat(late.nextOffset() - early.nextOffset())
                    .isGreaterThan(Duration.ofHours(23).toSeconds() * 10_000_000);
            while (late.buildIndexFile()) {
                assertThat(late.status().warnings()).isEmpty();
            }
            assertThat(late.largestTransactions(0, late.nextOffset())).hasSize(1);
            assertThat(late.cursorAt(early.nextOffset()).next().transaction().id())
                    .startsWith("gap");
        }
    }

    private long backUp(TestLog test, String name, String previous) {
        Path target = root.resolve(name);
        assertThat(target.toFile().mkdir()).isTrue();
        return test.log.backUp(target, root.resolve(previous));
    }

    private SegmentedLog open(String name, int hoursLater) {
        return SegmentedLog.open(
                root.resolve(name),
                TestLog.DEFAULTS,
                InstantSource.offset(InstantSource.system(), Duration.ofHours(hoursLater)),
                closed -> {});
    }

    /** Opens a backup twice. Only the first time may add a gap. */
    private void assertRestores(String name, int records) {
        for (int time = 0; time < 2; time++) {
            try (SegmentedLog restored = open(name, 0)) {
                restored.verify();
                LogCursor cursor = restored.cursorAt(0);
                List<Op> ops = Stream.iterate(cursor.next(), Objects::nonNull, previous -> cursor.next())
                        .map(LogRecord::op)
                        .toList();
                assertThat(ops).hasSize(records + 3).endsWith(Op.BEGIN, Op.GAP, Op.COMMIT);
                assertThat(restored.position().orElseThrow().text()).isEqualTo(String.valueOf(records / 3));
                assertThat(restored.stateWithPrefix("")).containsKeys("last", ChangeLog.RESTORED_KEY);
            }
        }
    }
}
