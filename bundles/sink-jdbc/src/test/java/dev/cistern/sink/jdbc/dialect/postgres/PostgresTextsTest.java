package dev.cistern.sink.jdbc.dialect.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An empty expectation means that the server must be asked. */
class PostgresTextsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            timestamp with time zone       | 2026-01-02 10:00:00.250000 | 2026-01-02 10:00:00.25+00
            timestamp(3) without time zone | 2026-01-02 10:00:00.000    | 2026-01-02 10:00:00
            timestamp(0) without time zone | 2026-01-02 10:00:00.5      |
            timestamp without time zone    | 2026-01-02 24:00:00        |
            timestamp without time zone    | 0044-03-15 10:00:00 BC     |
            timestamp with time zone[]     | 2026-01-02 10:00:00        |
            date                           | infinity                   |
            uuid                           | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 |
            character varying(5)           | 'a '                       | 'a '
            character varying(5)[]         | {a}                        |
            character(5)                   | 'a '                       |
            integer                        | 007                        |
            """)
    void aTextIsPrintedOnlyIfItsFormIsCertain(String type, String value, String printed) {
        assertThat(PostgresTexts.printerFor(type).apply(value)).isEqualTo(printed);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"numeric(9,3) | 1.5 | 1.500", "numeric | 1.50 | 1.50", "numeric(9,1) | 1.50 |"})
    void aNumberGetsItsColumnsScale(String type, BigDecimal value, String printed) {
        assertThat(PostgresTexts.printerFor(type).apply(value)).isEqualTo(printed);
    }
}
