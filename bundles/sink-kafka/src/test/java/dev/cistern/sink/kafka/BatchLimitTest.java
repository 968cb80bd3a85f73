package dev.cistern.sink.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class BatchLimitTest {
    private final BatchLimit limit = new BatchLimit();

    @Test
    void underAQuotaTheLimitSettlesAtAFewSecondsOfThroughput() {
        long bytesPerSecond = 400_000;
        for (int batch = 0; batch < 20; batch++) {
            Duration elapsed = Duration.ofMillis(fill() * 1000 / bytesPerSecond);
            assertThat(elapsed).isLessThan(Duration.ofSeconds(5));
            limit.adjustAfterCommit(elapsed);
        }
        assertThat(fill()).isGreaterThan(bytesPerSecond);
    }

    @Test
    void withFastBrokersTheLimitGrowsQuickly() {
        for (int batch = 0; batch < 10; batch++) {
            fill();
            limit.adjustAfterCommit(Duration.ofMillis(20));
        }
        assertThat(fill()).isGreaterThan(200_000_000);
    }

    private long fill() {
        long bytes = 0;
        while (!limit.isReached()) {
            limit.add(1000);
            bytes += 1000;
        }
        return bytes;
    }
}
