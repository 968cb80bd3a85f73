package dev.cistern.reader.db2;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.reader.db2.position.Db2Position;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The test values follow the documented layouts. They show agreement with the documentation, not with a real server.
 */
class Db2ValuesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SMALLINT     | 2  | 0  | 0    | feff     |          | -2
            INTEGER      | 4  | 0  | 0    | 00000080 |          | -2147483648
            REAL         | 4  | 0  | 0    | 0000c03f |          | 1.5
            BOOLEAN      | 1  | 0  | 0    | 01       |          | 1
            DECIMAL      | 5  | 2  | 0    | 00123d   |          | -1.23
            DECIMAL      | 3  | 3  | 0    | 005f     |          | 0.005
            DECIMAL      | 2  | 0  | 0    | 000d     |          | 0
            DATE         | 4  | 0  | 0    | 20240229 |          | 2024-02-29
            TIME         | 3  | 0  | 0    | 240000   |          | 24:00:00
            TIMESTAMP    | 7  | 0  | 0    | 00010101000000 |    | 0001-01-01T00:00:00
            TIMESTAMP    | 9  | 3  | 0    | 202402292359591230 | | 2024-02-29T23:59:59.123
            TIMESTAMP    | 13 | 12 | 0    | 20240229235959123456789012 | | 2024-02-29T23:59:59.123456789012
            CHARACTER    | 2  | 0  | 819  | e961     |          | éa
            CHARACTER    | 2  | 0  | 0    | 00ff     |          | 00ff
            BINARY       | 2  | 0  | 0    | 00ff     |          | 00ff
            GRAPHIC      | 2  | 0  | 1200 | d83dde00 |          | 😀
            VARCHAR      | 9  | 0  | 1386 | 09000200 | d6d0     | 中
            VARCHAR      | 9  | 0  | 1208 | 00000000 |          | ''
            VARCHAR      | 9  | 0  | 1208 | 09801800 |          | missing
            VARGRAPHIC   | 9  | 0  | 1200 | 09000200 | 6d77     | 海
            VARBINARY    | 9  | 0  | 0    | 09000100 | 80       | 80
            BLOB         | 9  | 0  | 0    | 09000100 | 80       | ''
            BLOB         | 9  | 0  | 0    | 09000500 | 6900000001 | 01
            DBCLOB       | 9  | 0  | 1200 | 09000600 | 690000006d77 | 海
            CLOB         | 9  | 0  | 1208 | 09000400 | 49000000 | missing
            LONG VARCHAR | 9  | 0  | 1208 | 09000100 | 00       | missing
            XML          | 0  | 0  | 0    | 09000100 | 00       | missing
            DECFLOAT     | 8  | 0  | 0    | 0100000000003822 |  | missing
            """)
    void eachTypeIsDecodedOrNull(
            String type, int length, int scale, int codePage, String field, String data, String expected) {
        Db2Column column = new Db2Column("C", type, length, scale, true, codePage);

        assertThat(decode(column, field + "00", requireNonNullElse(data, ""))).isEqualTo(expected);
        assertThat(decode(column, field + "01", "")).isEqualTo("null");
    }

    @ParameterizedTest
    @CsvSource({
        "DECIMAL, 0, 1a3c00, are not a valid DECIMAL",
        "DECIMAL, 0, 123400, are not a valid DECIMAL",
        "DATE, 0, 2024130100, are not a valid DATE",
        "VARCHAR, 1208, 0200010000, are not a valid VARCHAR",
        "VARCHAR, 1208, 0900090000, are not a valid VARCHAR",
        "INTEGER, 0, 0000000002, are not a valid INTEGER",
        "INTEGER, 0, 0000, does not fit",
        "VARCHAR, 4711, 0000000000, unknown code page 4711"
    })
    void invalidBytesAreRejected(String type, int codePage, String field, String error) {
        assertThatThrownBy(() -> decode(new Db2Column("C", type, 3, 0, true, codePage), field, ""))
                .isInstanceOf(CisternException.class)
                .hasMessageContaining(error);
    }

    @Property(seed = "1")
    void anyDecimalRoundTrips(@ForAll long digits, @ForAll @IntRange(max = 31) int scale) {
        String packed = "%031d".formatted(BigInteger.valueOf(digits).abs()) + (digits < 0 ? "b" : "a");

        assertThat(decode(new Db2Column("C", "DECIMAL", 31, scale, false, 0), packed, ""))
                .isEqualTo(BigDecimal.valueOf(digits, scale).toPlainString());
    }

    @Test
    void positionFormatVersion1StaysReadable() {
        Db2Position position = new Db2Position("D", new Lri(1, 2), new Lri(3, 0x80));
        byte[] stored = HexFormat.of().parseHex("010364623201440102038001");

        assertThat(position.encode()).isEqualTo(stored);
        assertThat(Db2Position.decode(Position.of(stored, ""))).isEqualTo(position);
        assertThat(position.text()).isEqualTo("1.2/3.80");
    }

    private static String decode(Db2Column column, String field, String data) {
        Db2Table table = SampleRows.table(List.of(new Db2Column("ID", "INTEGER", 4, 0, false, 0), column));
        return SampleRows.format(table, SampleRows.image("01000000" + field + data, 4 + field.length() / 2))
                .get(1);
    }
}
