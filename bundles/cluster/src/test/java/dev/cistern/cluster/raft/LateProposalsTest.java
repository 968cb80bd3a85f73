package dev.cistern.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LateProposalsTest {
    private final AtomicLong nanos = new AtomicLong();
    private final LateProposals proposals = new LateProposals(nanos::get);

    @Test
    void aProposalIsLateOnlyIfTheGroupMovedOnSomeTimeAgo() {
        sampleFor(Duration.ofSeconds(10), 5);
        assertThat(proposals.isLate(5)).isFalse();

        sampleFor(Duration.ofSeconds(1), 6);
        assertThat(proposals.isLate(5)).isFalse();

        sampleFor(LateProposals.MAX_DELAY, 6);
        assertThat(proposals.isLate(5)).isTrue();
        assertThat(proposals.isLate(6)).isFalse();
    }

    @Test
    void theRequestsThatAFrozenMemberFindsAreAsOldAsItsFreeze() {
        sampleFor(Duration.ofSeconds(1), 5);
        nanos.addAndGet(Duration.ofSeconds(9).toNanos());

        assertThat(proposals.baseOf(80)).isEqualTo(5);
        sampleFor(Duration.ofMillis(500), 80);
        assertThat(proposals.baseOf(80)).isEqualTo(5);
        sampleFor(Duration.ofSeconds(1), 80);
        assertThat(proposals.baseOf(80)).isEqualTo(80);
    }

    private void sampleFor(Duration time, long commitIndex) {
        for (long millis = 0; millis < time.toMillis(); millis += 250) {
            nanos.addAndGet(Duration.ofMillis(250).toNanos());
            proposals.sample(commitIndex);
        }
    }
}
