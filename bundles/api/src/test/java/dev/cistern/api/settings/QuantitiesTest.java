package dev.cistern.api.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
    @ParameterizedTest
    @CsvSource({"7 days, PT168H", "1h30m, PT1H30M", "1.5h, PT1H30M", "90 Seconds, PT1M30S", "500ms, PT0.5S", "0, PT0S"})
    void durations(String text, Duration meant) {
        assertThat(Quantities.duration(text)).contains(meant);
    }

    @ParameterizedTest
    @CsvSource({"10G, 10737418240", "10GiB, 10737418240", "1.5GB, 1610612736", "64 kb, 65536"})
    void sizes(String text, long meant) {
        assertThat(Quantities.bytes(text)).contains(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"7", "1 month", "-1h", "1,5h", "999999999999d", ""})
    void anAmbiguousDurationGivesNothing(String text) {
        assertThat(Quantities.duration(text)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-01T10:00:00Z",
                "2026-03-01 10:00:00 UTC",
                "2026-03-01 11:00+01",
                "2026-03-01 11:00:00 Europe/Paris"
            })
    void times(String text) {
        assertThat(Times.parse(text)).contains(Instant.parse("2026-03-01T10:00:00Z"));
        assertThat(Times.parse(text.substring(0, 16))).as("without its zone").isEmpty();
    }
}
