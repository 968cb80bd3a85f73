package dev.cistern.storage.mvstore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexThrottleTest {
    private static final long STEP_NANOS = 100_000_000;

    @ParameterizedTest
    @CsvSource({"500000, 2, 0.03, 0.05", "500000, 16, 0.1, 0.33", "1000, 2, 0.9, 1"})
    void indexingGetsASmallShareOfTheTimeOnlyWhileLogsGrowQuickly(
            long recordsPerSecond, int processors, double least, double most) {
        AtomicLong now = new AtomicLong();
        AtomicLong worked = new AtomicLong();
        long end = 10_000 * STEP_NANOS;
        IndexThrottle throttle =
                new IndexThrottle(now::get, () -> now.get() / 1_000_000 * recordsPerSecond / 1000, processors);
        while (now.addAndGet(STEP_NANOS) < end) {
            throttle.run(() -> worked.addAndGet(STEP_NANOS) > 0 && now.addAndGet(STEP_NANOS) < end);
        }
        assertThat((double) worked.get() / end).isBetween(least, most);
    }
}
