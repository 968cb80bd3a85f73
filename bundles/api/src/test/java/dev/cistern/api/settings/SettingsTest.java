package dev.cistern.api.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final Setting<Duration> TIME = Setting.duration("k", "7d", "");
    private static final Setting<Long> SIZE = Setting.size("k", null, 1024, "");

    @ParameterizedTest
    @CsvSource({"12h, PT12H", "90 S, PT1M30S", "10ms, PT0.01S", "0, PT0S", "'', P7D"})
    void durations(String text, Duration expected) {
        assertThat(new Settings(Map.of("k", text)).get(TIME)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"50GB, 53687091200", "1 kb, 1024", "2048, 2048"})
    void sizes(String text, long expected) {
        assertThat(new Settings(Map.of("k", text)).get(SIZE)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"7", "-1d", "1.5h", "1,5GB", "999999999999TB", "999999999999d", "soon"})
    void whatIsAmbiguousOrOutOfRangeIsRefusedByName(String text) {
        Settings settings = new Settings(Map.of("k", text));
        assertThatThrownBy(() -> settings.get(TIME)).hasMessageContainingAll("setting k", text, "such as 12h");
        assertThatThrownBy(() -> settings.get(SIZE)).hasMessageContainingAll("setting k", text, "such as 50GB");
    }
}
