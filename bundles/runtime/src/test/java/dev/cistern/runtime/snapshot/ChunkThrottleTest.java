package dev.cistern.runtime.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.runtime.config.SnapshotPolicy;
import org.junit.jupiter.api.Test;

class ChunkThrottleTest {
    private long nanos;
    private final ChunkThrottle throttle =
            new ChunkThrottle(() -> new SnapshotPolicy(false, SnapshotPolicy.Auto.NEVER, 1000, 100_000), () -> nanos);

    @Test
    void thePauseFillsWhatTheReadLeftOfItsShareOfASecond() {
        assertThat(throttle.limit()).isEqualTo(200);
        nanos += 50_000_000;
        assertThat(throttle.pauseNanosAfter(200)).isEqualTo(150_000_000);
        assertThat(throttle.rowsPerSecond()).isEqualTo(1000);
    }

    @Test
    void theShortestWaitForAFirstRowSetsTheChunksPerRead() {
        long chunk = SnapshotMemory.chunkBytes();
        assertThat(throttle.readBytes()).isEqualTo(chunk);
        throttle.measureLatency(5_000_000_000L);
        assertThat(throttle.readBytes()).isEqualTo(SnapshotMemory.maxChunksPerRead() * chunk);
        throttle.measureLatency(5_000_000);
        assertThat(throttle.readBytes()).isEqualTo(2 * chunk);
        throttle.measureLatency(300_000);
        throttle.measureLatency(90_000_000);
        assertThat(throttle.readBytes()).isEqualTo(chunk);
    }

    @Test
    void aSlowReadNeedsNoPauseAndEarnsNoBurst() {
        nanos += 2_000_000_000;
        assertThat(throttle.pauseNanosAfter(200)).isZero();
        assertThat(throttle.rowsPerSecond()).isEqualTo(100);
        assertThat(throttle.pauseNanosAfter(200)).isEqualTo(200_000_000);
    }
}
