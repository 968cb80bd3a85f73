package dev.cistern.runtime.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class CaptureHealthTest {
    private long nowMillis = 10_000;
    private final CaptureHealth health = new CaptureHealth(() -> Instant.ofEpochMilli(nowMillis));

    @Test
    void theLagGrowsOnlyOnceCaptureHasStalled() {
        health.recordCommit(9_700);
        nowMillis += 2_000;
        assertThat(health.lagMillis()).isEqualTo(300);
        nowMillis += 1_000;
        assertThat(health.lagMillis()).isEqualTo(3_300);
        health.caughtUp();
        assertThat(health.lagMillis()).isZero();
    }

    @Test
    void aSourceWhoseClockIsAheadHasNoNegativeLag() {
        health.recordCommit(11_000);
        assertThat(health.lagMillis()).isZero();
    }
}
