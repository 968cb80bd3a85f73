package dev.cistern.login;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
    private long nanos;
    private final LoginThrottle throttle = new LoginThrottle(() -> nanos);

    @Test
    void aGuesserGetsAboutOneAttemptAMinute() {
        int attempts = 0;
        for (;
                nanos < Duration.ofHours(1).toNanos();
                nanos += Duration.ofMillis(100).toNanos()) {
            if (throttle.admit("guesser", "guess" + attempts, false)) {
                attempts++;
            }
        }
        assertThat(attempts).isBetween(60, 75);
        assertThat(throttle.isLockedOut("another")).isFalse();
    }

    @Test
    void aCorrectPasswordResetsTheFailureCount() {
        for (int round = 0; round < 3; round++) {
            IntStream.range(0, 4).forEach(i -> throttle.admit("user", "typo" + i, false));
            assertThat(throttle.admit("user", "right", true)).isTrue();
        }
    }

    @Test
    void onlyFiveParallelGuessesAreAdmitted() {
        long admitted = IntStream.range(0, 200)
                .parallel()
                .filter(i -> throttle.admit("guesser", "guess" + i, false))
                .count();
        assertThat(admitted).isEqualTo(5);
        assertThat(throttle.admit("guesser", "right", true)).isFalse();
    }

    @Test
    void oneOutdatedPasswordLocksNobodyOut() {
        IntStream.range(0, 100).forEach(i -> throttle.admit("user", "outdated", false));
        assertThat(throttle.isLockedOut("user")).isFalse();
    }
}
