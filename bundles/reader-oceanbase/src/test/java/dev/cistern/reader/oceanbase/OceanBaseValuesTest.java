package dev.cistern.reader.oceanbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.Row;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.reader.oceanbase.decode.OceanBaseColumn;
import dev.cistern.reader.oceanbase.decode.OceanBaseValueDecoder;
import dev.cistern.reader.oceanbase.position.OceanBasePosition;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OceanBaseValuesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            246 | 2  | -.5                            | -0.50
            246 | -1 | 1E+3                           | 1000
            206 | -1 | 1.5e-3                         | 0.0015
            4   | -1 | 1.1                            | 1.1
            212 | -1 | -Inf                           | -Infinity
            213 | -1 | Nan                            | NaN
            16  | 0  | 18446744073709551615           | 18446744073709551615
            10  | 0  | 0000-00-00                     | 0000-00-00
            11  | 2  | -00:00:00.5                    | -00:00:00.50
            12  | 0  | 2024-02-31 01:02:03.000000     | 2024-02-31T01:02:03
            7   | 3  | 1.500000                       | 1970-01-01T00:00:01.500Z
            7   | 0  | 0.000000                       | 0000-00-00T00:00:00Z
            7   | 0  | -9223372022400.000000          | 0000-00-00T00:00:00Z
            7   | 0  | 2024-02-29 23:59:59            | 2024-02-29T23:59:59Z
            200 | 1  | 2026-03-29 01:30:00.5 +05:30   | 2026-03-28T20:00:00.5Z
            200 | 0  | 2026-07-01 12:00:00 Europe/Paris CEST | 2026-07-01T10:00:00Z
            202 | 9  | 2026-03-29 01:30:00.123456789  | 2026-03-29T01:30:00.123456789
            203 | -1 | 00FF                           | 00ff
            204 | -1 | +12-03                         | +12-03
            255 | -1 | SRID=4326;POINT(1 2)           | e61000000101000000000000000000f03f0000000000000040
            255 | -1 | SRID=NULL;GEOMETRYCOLLECTION EMPTY | 00000000010700000000000000
            255 | -1 | MULTIPOINT(0 0, (0 0))         | 00000000010400000002000000010100000000000000000000000000000000000000010100000000000000000000000000000000000000
            255 | -1 | GEOMETRYCOLLECTION(MULTIPOLYGON(((0 0)))) | 000000000107000000010000000106000000010000000103000000010000000100000000000000000000000000000000000000
            """)
    void textIsDecodedByColumnType(int code, int scale, String text, String expected) {
        assertThat(decodeAndPrint(code, scale, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "3, 1x",
        "246, 1E+999999",
        "12, 2024-13-01",
        "12, 17",
        "11, 1:2",
        "12, 2024-01-01 00:00:00 +01:00",
        "255, POINT(1)",
        "255, CIRCLE(1 2)",
        "255, LINESTRING(1 2"
    })
    void textThatDoesNotFitIsRefused(int code, String text) {
        assertThatThrownBy(() -> decodeAndPrint(code, 0, text))
                .isInstanceOfAny(IllegalArgumentException.class, IndexOutOfBoundsException.class);
    }

    @Test
    void positionFormatVersionOneStaysReadable() {
        byte[] stored = HexFormat.of().parseHex("01096f6365616e626173650174c1843d");

        assertThat(new OceanBasePosition("t", 1_000_001).encode()).isEqualTo(stored);
        assertThat(OceanBasePosition.decode(Position.of(stored, "")).text()).isEqualTo("1970-01-01T00:00:01.000001Z");
    }

    private static String decodeAndPrint(int code, int scale, String text) {
        OceanBaseColumn column = new OceanBaseColumn("c", code, "binary", true, true, -1, scale);
        LogicalType type = column.logicalType().orElseThrow();
        ByteWriter out = new ByteWriter();
        new OceanBaseValueDecoder()
                .write(column, type, MySqlCharset.UTF8MB4, new ByteReader(text.getBytes(UTF_8)), new CellWriter(out));
        return CellPrinter.cell(type, new Row().read(new ByteReader(out.toByteArray()), 1), 0);
    }
}
