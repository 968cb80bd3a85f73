package dev.cistern.sink.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
    private static final Instant NOW = Instant.parse("2026-03-01T10:00:00Z");

    @Test
    void doublesUpToAMinute() {
        Backoff backoff = new Backoff();
        assertThat(Stream.generate(() -> backoff.next(Optional.empty(), NOW).toMillis())
                        .limit(9))
                .containsExactly(500L, 1000L, 2000L, 4000L, 8000L, 16_000L, 32_000L, 60_000L, 60_000L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "120 | PT2M",
                "0 | PT0.5S",
                "Sun, 01 Mar 2026 10:00:30 GMT | PT30S",
                "Sun, 01 Mar 2020 10:00:30 GMT | PT0.5S",
                "999999999999999999 | PT24H",
                "soon | PT0.5S",
                "-5 | PT0.5S"
            })
    void waitsAsLongAsTheReceiverAsks(String header, Duration wait) {
        assertThat(new Backoff().next(Optional.of(header), NOW)).isEqualTo(wait);
    }
}
