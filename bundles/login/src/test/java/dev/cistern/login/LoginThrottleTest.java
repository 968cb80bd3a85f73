package dev.cistern.login;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
    private long nanos;
    private final LoginThrottle throttle = new LoginThrottle(() -> nanos);

    @Test
    void aGuesserGetsAboutOneTryAMinute() {
        int tries = 0;
        for (;
                nanos < Duration.ofHours(1).toNanos();
                nanos += Duration.ofMillis(100).toNanos()) {
            if (throttle.admit("guesser", "guess" + tries, false)) {
                tries++;
            }
        }
        assertThat(tries).isBetween(60, 75);
        assertThat(throttle.mustWait("another")).isFalse();
    }

    @Test
    void aRightPasswordForgivesTheTypingErrorsBeforeIt() {
        for (int round = 0; round < 3; round++) {
            IntStream.range(0, 4).forEach(i -> throttle.admit("user", "typo" + i, false));
            assertThat(throttle.admit("user", "right", true)).isTrue();
        }
    }

    @Test
    void guessesThatStartTogetherGetFiveAnswers() {
        long answered = IntStream.range(0, 200)
                .parallel()
                .filter(i -> throttle.admit("guesser", "guess" + i, false))
                .count();
        assertThat(answered).isEqualTo(5);
        assertThat(throttle.admit("guesser", "right", true)).isFalse();
    }

    @Test
    void oneOutdatedPasswordLocksNobodyOut() {
        IntStream.range(0, 100).forEach(i -> throttle.admit("user", "outdated", false));
        assertThat(throttle.mustWait("user")).isFalse();
    }
}
