package dev.cistern.reader.oracle.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.reader.oracle.PublishedRowsTest;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoParser;
import dev.cistern.reader.oracle.schema.DataType;
import dev.cistern.support.sql.SqlTokens;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OracleValueDecoderTest {
    private static final OracleValueDecoder DECODER =
            new OracleValueDecoder("WE8MSWIN1252", "AL16UTF16", ZoneOffset.ofHours(2));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            NUMBER(9)        | '206'   | c20307   | 206
            NUMBER(5,-2)     | '11000' | c3020b   | 11000
            NUMBER           | '.11'   | c00c     | 0.11
            NUMBER           | '0'     | 80       | 0
            NUMBER           | '1.0E+20' | cb02   | 100000000000000000000
            NUMBER(10,6)     | '-.1828'  | 3f534966 | -0.182800
            INTEGER          | '1'     | c102     | 1
            FLOAT            | '4000'  | c229     | 4000
            BINARY_FLOAT     | '1.73205078E+000' | bfddb3d7 | 1.7320508
            BINARY_FLOAT     | '-Inf'  | 007fffff | -Infinity
            BINARY_DOUBLE    | 'Nan'   | fff8000000000000 | NaN
            BINARY_DOUBLE    | '-1.0E+000' | 400fffffffffffff | -1.0
            VARCHAR2(9 CHAR) | '€'     | 80       | €
            NCHAR(2)         | UNISTR('\\D83D\\DE00') | d83dde00 | 😀
            RAW(4)           | HEXTORAW('00ff') | 00ff | 00ff
            LONG RAW         | HEXTORAW('00ff') | 00ff | 00ff
            BOOLEAN          | '1'     | 01       | 1
            DATE             | TO_DATE(' 2009-03-11 13:08:00', 'SYYYY-MM-DD HH24:MI:SS') | 786d030b0e0901 | 2009-03-11T13:08:00
            DATE             | TO_DATE('-4712-01-01 00:00:00', 'SYYYY-MM-DD HH24:MI:SS') | 35580101010101 | 4712-01-01T00:00:00 BC
            TIMESTAMP        | TO_TIMESTAMP('2015-07-31 08:55:06.157047000') | 7873071f093807095c58d8 | 2015-07-31T08:55:06.157047
            TIMESTAMP(0)     | TO_TIMESTAMP('2009-03-11 13:08:00.') | 786d030b0e0901 | 2009-03-11T13:08:00
            TIMESTAMP(1) WITH TIME ZONE | TO_TIMESTAMP_TZ('2026-03-29 01:30:00.500000000 +05:30') | 787e031c1501011dcd6500195a | 2026-03-28T20:00:00.5Z
            TIMESTAMP(3) WITH LOCAL TIME ZONE | TO_TIMESTAMP_TZ('2009-03-11 11:08:00.000000000') | 786d030b0e0901 | 2009-03-11T11:08:00.000Z
            INTERVAL YEAR(4) TO MONTH | TO_YMINTERVAL('+0012-03') | 8000000c3f | +0012-03
            INTERVAL YEAR TO MONTH | TO_YMINTERVAL('-00-03') | 8000000039 | -00-03
            INTERVAL DAY(5) TO SECOND | TO_DSINTERVAL('+00005 04:03:02.123456') | 80000005403f3e875bca00 | +00005 04:03:02.123456
            INTERVAL DAY TO SECOND(1) | TO_DSINTERVAL('-00 00:00:00.5') | 800000003c3c3c62329b00 | -00 00:00:00.5
            LONG             | 'LONG DATA' | 4c4f4e472044415441 | to be looked up
            VARCHAR2(9000)   | EMPTY_CLOB() | 81      | to be looked up
            CLOB             | Unsupported Type | 0061 | to be looked up
            JSON             | /* JSON */ EMPTY_BLOB() | ff4a5a01 | to be looked up
            """)
    void aLiteralAndItsStoredBytesDecodeToTheSameValue(String type, String literal, String hex, String expected) {
        assertThat(decode(
                        type,
                        RedoParser.parse("update \"O\".\"T\" set \"C\" = " + literal)
                                .values()
                                .get("C")))
                .isEqualTo(expected);
        assertThat(decode(type, new RedoLiteral(RedoLiteral.Kind.HEX, hex))).isEqualTo(expected);
    }

    @Property(seed = "1")
    void numbersEncodedByOraclesDriverRoundTrip(@ForAll long digits, @ForAll @IntRange(min = -100, max = 120) int scale)
            throws SQLException {
        BigDecimal value = BigDecimal.valueOf(digits, scale);

        assertThat(RawValues.number(new oracle.sql.NUMBER(value).getBytes())).isEqualByComparingTo(value);
    }

    @Test
    void aDateWithoutItsCenturyIsRefused() {
        assertThatThrownBy(() -> decode("DATE", new RedoLiteral(RedoLiteral.Kind.DATE, "15-MAY-21", "DD-MON-RR")))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void everyPublishedValueOfAKnownTypeIsRead() throws IOException {
        int decoded = 0;
        for (JsonNode sample : PublishedRowsTest.published("statements.jsonl")) {
            for (Map.Entry<String, JsonNode> column :
                    sample.path("column_types").properties()) {
                RedoLiteral value = RedoParser.parse(sample.get("sql_redo").asText())
                        .after()
                        .getOrDefault(column.getKey(), RedoLiteral.NULL);
                String text = decode(column.getValue().asText(), value);
                assertThat(text).isNotEqualTo("to be looked up");
                if (sample.path("decoded").has(column.getKey())) {
                    assertThat(text)
                            .isEqualTo(sample.get("decoded")
                                    .get(column.getKey())
                                    .asText()
                                    .replaceFirst("(?<=-\\d\\d) (.*)000$", "T$1"));
                    decoded++;
                }
            }
        }
        assertThat(decoded).isGreaterThan(12);
    }

    private static String decode(String declared, RedoLiteral value) {
        DataType type = DataType.read(new SqlTokens(declared));
        ByteWriter out = new ByteWriter();
        if (!DECODER.write(type, value, false, new CellWriter(out))) {
            return "to be looked up";
        }
        Row row = new Row().read(new ByteReader(out.toByteArray()), 1);
        return row.isNull(0)
                ? "null"
                : switch (type.logicalType()) {
                    case INTEGER, BOOLEAN -> String.valueOf(row.integer(0));
                    case FLOAT -> String.valueOf(row.float32(0));
                    case DOUBLE -> String.valueOf(row.float64(0));
                    case BINARY -> HexFormat.of().formatHex(row.array(), row.offset(0), row.offset(0) + row.length(0));
                    case DATETIME, INSTANT -> {
                        row.temporal(0, new Temporal()).format(type.logicalType(), out.clear());
                        yield out.toString();
                    }
                    default -> row.text(0);
                };
    }
}
