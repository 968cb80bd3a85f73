package dev.cistern.reader.mysql.snapshot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.mysql.charset.MySqlCharset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextRowDecoderTest {
    @Test
    void numbersKeepTheirExtremeValues() {
        assertThat(decode(LogicalType.INTEGER, "-9223372036854775808").integer(0))
                .isEqualTo(Long.MIN_VALUE);
        assertThat(decode(LogicalType.UNSIGNED, "18446744073709551615").integer(0))
                .isEqualTo(-1);
        assertThat(decode(LogicalType.BITS, "\1\2").integer(0)).isEqualTo(258);
        assertThat(decode(LogicalType.FLOAT, "0.10000000149011612").float32(0)).isEqualTo(0.1f);
        assertThat(Double.toString(decode(LogicalType.DOUBLE, "-0").float64(0))).isEqualTo("-0.0");
    }

    @ParameterizedTest
    @CsvSource({"00012.50, 12.50", "000.05, 0.05", "0000, 0", "-0.5, -0.5"})
    void decimalsLoseTheirZerofill(String sent, String stored) {
        assertThat(decode(LogicalType.DECIMAL, sent).text(0)).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource({
        "DATE, 0000-00-00, 0000-00-00",
        "TIME, -838:59:58.50, -838:59:58.50",
        "DATETIME, 2024-02-31 01:02:03, 2024-02-31T01:02:03",
        "INSTANT, 2026-03-01 10:00:00.000120, 2026-03-01T10:00:00.000120Z"
    })
    void temporalsKeepTheirScaleAndInvalidDates(LogicalType type, String sent, String stored) {
        ByteWriter text = new ByteWriter();
        decode(type, sent).temporal(0, new Temporal()).format(type, text);
        assertThat(text).hasToString(stored);
    }

    @Test
    void textIsTranscodedToUtf8() {
        assertThat(decode(LogicalType.TEXT, "Malmö \200").text(0)).isEqualTo("Malmö €");
    }

    @Test
    void lineBreaksInJsonAreEscaped() {
        assertThat(decode(LogicalType.JSON, "[\"YQ\nYg\"]").text(0)).isEqualTo("[\"YQ\\nYg\"]");
    }

    @Test
    void aMalformedValueIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> decode(LogicalType.DATE, "2026-03"));
    }

    /** Decodes a value that the server sent as the given Latin-1 bytes. */
    private static Row decode(LogicalType type, String sent) {
        ByteWriter out = new ByteWriter();
        new TextRowDecoder()
                .parser(Column.of("c", type), MySqlCharset.LATIN1, false)
                .parse(new ByteReader(sent.getBytes(ISO_8859_1)), new CellWriter(out));
        return new Row().read(new ByteReader(out.toByteArray()), 1);
    }
}
