package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Op;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.storage.mvstore.io.WatchedFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WritingTest {
    @TempDir
    Path folder;

    @AfterEach
    void stopWatching() {
        WatchedFiles.watch(file -> {});
    }

    @Test
    void transactionsWithinTheIntervalShareOneSync() {
        AtomicInteger syncs = new AtomicInteger();
        WatchedFiles.watch(new WatchedFiles.Watcher() {
            @Override
            public void wrote(Path file) {}

            @Override
            public void synced(Path file) {
                syncs.incrementAndGet();
            }
        });
        try (TestLog test = new TestLog(
                folder,
                new LogOptions(Duration.ofDays(1), Long.MAX_VALUE, Duration.ofSeconds(9), 1 << 30, true, true))) {
            test.append(1);
            await("the commit after a quiet spell")
                    .until(() -> test.log.status().nextOffset() == 3);
            syncs.set(0);
            IntStream.range(0, 500).forEach(i -> test.append(1));
            assertThat(test.log.status().nextOffset())
                    .as("not visible before it is durable")
                    .isEqualTo(3);
            test.writer.sync();
            assertThat(syncs).hasValue(1);
            assertThat(test.lastDurable).hasValue(501);
            test.verify();
        }
    }

    @Test
    void aTransactionWithoutChangesOnlyMovesThePosition() {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(1, 0);
            test.writer.advance(TestLog.position(2));
            assertThat(test.log.status().position()).isEqualTo("1");
            test.writer.close();
            assertThat(test.log.status().position()).isEqualTo("2");
            assertThat(test.log.status().nextOffset()).isZero();
        }
    }

    @Test
    void aLargeTransactionIsInvisibleUntilItEndsAndVanishesIfItDoesNot() {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.append(1);
            assertThatThrownBy(() -> test.append(30_000, 2, row -> {
                        if (row == 25_000) {
                            assertThat(test.log.status().sizeBytes())
                                    .as("written beyond the end")
                                    .isGreaterThan(8 << 20);
                            assertThat(test.log.status().nextOffset()).isEqualTo(3);
                            throw new UnsupportedOperationException();
                        }
                    }))
                    .isInstanceOf(UnsupportedOperationException.class);
            assertThatThrownBy(() -> test.append(1))
                    .as("the writer keeps its first failure")
                    .hasCauseInstanceOf(UnsupportedOperationException.class);
            test.verify();
            test.appendEachSynced(2, 12_000);
            test.verify();
        }
    }

    @Test
    void aFullDiskFailsTheWriterButNotReadsAndWritingResumesLater() {
        AtomicBoolean full = new AtomicBoolean();
        WatchedFiles.watch(file -> {
            if (full.get()) {
                throw new IOException("No space left on device");
            }
        });
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(3, 1000);
            full.set(true);
            assertThatThrownBy(() -> test.appendEachSynced(1, 100))
                    .hasMessageContainingAll("No space left", "free space");
            await().until(() -> test.failure.get() != null);
            assertThat(test.failure.get().kind()).isEqualTo(CisternException.Kind.TRANSIENT);
            assertThat(test.log.cursorAt(1).next().op()).isEqualTo(Op.INSERT);

            full.set(false);
            test.verify();
            assertThat(test.last()).isEqualTo(3);
            test.appendEachSynced(1, 5);
            test.verify();
        }
    }

    @Test
    void aFolderCanBeOpenedOnlyOnce() {
        try (MvStoreStorage storage = new MvStoreStorage()) {
            Path logFolder = folder.resolve("log");
            ChangeLog first = storage.open(logFolder, TestLog.DEFAULTS);
            assertThatThrownBy(() -> storage.open(logFolder, TestLog.DEFAULTS)).hasMessageContaining("in use");
            assertThatThrownBy(() -> storage.delete(logFolder)).hasMessageContaining("in use");
            first.close();
            storage.delete(logFolder);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 10000", "20, 30000"})
    void aCommitDoesNotWriteEarlierBlocksAgain(int rows, int maxBytesPerCommit) {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            test.appendEachSynced(100, rows);
            assertThat(test.log.status().sizeBytes() / 100).isLessThan(maxBytesPerCommit);
        }
    }

    @Test
    void compressionCanChangeAtAnyTime() {
        LogOptions plain = new LogOptions(Duration.ofDays(7), Long.MAX_VALUE, Duration.ZERO, 128 << 20, false, true);
        try (TestLog test = new TestLog(folder, plain)) {
            test.appendEachSynced(1, 500);
            long plainBytes = test.log.status().sizeBytes();
            test.log.configure(TestLog.DEFAULTS);
            test.appendEachSynced(1, 500);
            assertThat(test.log.status().sizeBytes() - plainBytes).isLessThan(plainBytes * 6 / 10);
        }
        try (TestLog test = new TestLog(folder, plain)) {
            test.verify();
        }
    }
}
