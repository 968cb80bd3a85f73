package dev.cistern.sink.jdbc.rows;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonNumbersTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "18446744073709551615", "-9223372036854775808", "0.12345678901234567", "1.2345678901234567e-300",
                "100000000000000000000000000", "0.0000000000000000000000001", "\"\\\" 123456789012345678901234\"",
                        "not json"
            })
    void valuesThatMySqlKeepsOrRefusesItselfPass(String value) {
        assertThat(JsonNumbers.firstTooLong("{\"a\": [1, " + value + "]}")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"18446744073709551616", "-9223372036854775809", "0.123456789012345678", "123456789012345678e5"})
    void numbersThatMySqlWouldRoundAreFound(String number) {
        assertThat(JsonNumbers.firstTooLong("{\"a\": [1, " + number + "]}")).contains(number);
        assertThat(JsonNumbers.firstTooLong(number)).contains(number);
    }

    @Test
    void jacksonsDefaultLimitsHideNoNumber() {
        String number = "7".repeat(5000);
        String document = "{\"" + "k".repeat(60_000) + "\": " + number + "}";

        assertThat(JsonNumbers.firstTooLong(document)).contains(number);
    }
}
