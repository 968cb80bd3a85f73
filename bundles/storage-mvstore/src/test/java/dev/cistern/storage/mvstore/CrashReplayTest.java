package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Checks that every {@linkplain CrashImages crash image} of commits, rolls, rewrites and retention opens, and contains
 * everything that had been acknowledged.
 */
class CrashReplayTest {
    @TempDir
    Path live;

    @TempDir
    Path crashed;

    private record Acknowledged(int transactions, long consumerOffset) {}

    private volatile TestLog running;
    private volatile long consumerOffset = -1;

    @Test
    void everyCrashPointRecovers() throws IOException {
        CrashImages<Acknowledged> images = new CrashImages<>(
                live, () -> new Acknowledged(running == null ? 0 : running.lastDurable.get(), consumerOffset));
        try (images;
                TestLog test = new TestLog(live, TestLog.SMALL_SEGMENTS)) {
            running = test;
            test.appendEachSynced(14, 1);
            moveConsumer(test, 3);
            test.maintain();
            test.nowMillis.addAndGet(Duration.ofDays(8).toMillis());
            test.appendEachSynced(2, 80);
            moveConsumer(test, 45);
            test.maintain();
            test.appendEachSynced(8, 2);
            test.maintain();
            assertThat(test.log.status().firstOffset()).isPositive();
            test.appendEachSynced(1, 2500);
        }

        System.out.println(images.all().size() + " crash images");
        assertThat(images.all()).hasSizeGreaterThan(200);
        for (CrashImages.Image<Acknowledged> image : images.all()) {
            image.writeTo(crashed);
            try (TestLog recovered = new TestLog(crashed, TestLog.SMALL_SEGMENTS)) {
                assertThat(recovered.last()).isGreaterThanOrEqualTo(image.acknowledged().transactions);
                long offset = recovered.log.consumerOffsets().getOrDefault("reader", -1L);
                assertThat(offset).isGreaterThanOrEqualTo(image.acknowledged().consumerOffset);
                assertThat(recovered.log.status().firstOffset()).isLessThanOrEqualTo(Math.max(offset, 0));
                recovered.appendEachSynced(1, 1);
                recovered.verify();
            }
        }
    }

    private void moveConsumer(TestLog test, long offset) {
        test.log.putConsumerOffset("reader", offset);
        consumerOffset = offset;
    }
}
