package dev.cistern.api.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final Setting<Duration> TIME = Setting.duration("k", "7d", "");
    private static final Setting<Long> SIZE = Setting.size("k", null, 1024, "");

    @ParameterizedTest
    @CsvSource({
        "12h, PT12H",
        "90 S, PT1M30S",
        "90 Seconds, PT1M30S",
        "10ms, PT0.01S",
        "0, PT0S",
        "'', P7D",
        "7 days, P7D",
        "1h30m, PT90M",
        "1 h 30 min, PT90M",
        "1.5h, PT90M",
        "0.5d, PT12H",
        "2 weeks, P14D",
        "365000d, P365000D"
    })
    void durations(String text, Duration expected) {
        assertThat(new Settings(Map.of("k", text)).get(TIME)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "50GB, 53687091200",
        "1 kb, 1024",
        "2048, 2048",
        "10G, 10737418240",
        "10GiB, 10737418240",
        "1.5GB, 1610612736",
        "4096 bytes, 4096"
    })
    void sizes(String text, long expected) {
        assertThat(new Settings(Map.of("k", text)).get(SIZE)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"7", "-1d", "1,5h", "1h30", "1 month", "1,5GB", "999999999999TB", "999999999999d", "soon"})
    void anAmbiguousOrOutOfRangeValueIsRejectedWithItsKey(String text) {
        Settings settings = new Settings(Map.of("k", text));
        assertThatThrownBy(() -> settings.get(TIME)).hasMessageContainingAll("setting k", text, "such as 12h");
        assertThatThrownBy(() -> settings.get(SIZE)).hasMessageContainingAll("setting k", text, "such as 50GB");
    }

    @ParameterizedTest
    @CsvSource({"yes, true", "ON, true", "1, true", "True, true", "no, false", "off, false"})
    void booleansAcceptSynonymsAndKeysIgnoreCase(String text, boolean expected) {
        assertThat(new Settings(Map.of("Snapshot.AUTO", text))
                        .get(Setting.choice("snapshot.auto", "", "true", "false")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-01T10:00:00Z",
                "2026-03-01 10:00:00 UTC",
                "2026-03-01 10:00 utc",
                "2026-03-01 11:00:00+01",
                "2026-03-01 11:00:00 +0100",
                "2026-03-01t11:00:00.000+01:00",
                "2026-03-01 11:00:00 Europe/Berlin"
            })
    void aTimeWithItsZoneIsRead(String text) {
        assertThat(Times.parse(text)).contains(Instant.parse("2026-03-01T10:00:00Z"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-03-01 10:00:00", "2026-03-01", "2026-03-01 10:00:00 IST", "2026-02-30 10:00:00 UTC"})
    void anAmbiguousOrImpossibleTimeIsRejected(String text) {
        assertThat(Times.parse(text)).isEmpty();
    }
}
