package dev.cistern.reader.mysql.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyColumnTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INTEGER | false | -7         | `k` > -7
            INTEGER | true  | -7         | `k` < -7
            DECIMAL | false | 001.50     | `k` > 1.50
            DOUBLE  | false | 0.1        | `k` > 1e-1
            BINARY  | false | a'         | `k` > _binary X'6127'
            DATE    | false | 2026-03-01 | `k` > _ascii X'323032362d30332d3031'
            SET     | false | 5          | CAST(`k` AS UNSIGNED) > 5
            ENUM    | false | 1          | `k` IN (2,3)
            ENUM    | true  | 2          | `k` IN (0,1)
            ENUM    | false | 3          | FALSE
            """)
    void theNextChunkStartsAfterTheLastKey(LogicalType type, boolean descending, String lastKey, String condition) {
        assertThat(keyColumn(type, descending).comesAfter(lastKey.getBytes(UTF_8)))
                .isEqualTo(condition);
    }

    @Test
    void aPrefixKeyIsSortedAndComparedByItsPrefixInItsOwnCharset() {
        KeyColumn key =
                new KeyColumn(Column.of("k", LogicalType.TEXT), MySqlCharset.LATIN1, "latin1_german2_ci", true, 3);

        assertThat(key.selectExpression()).isEqualTo("LEFT(`k`, 3)");
        assertThat(key.orderByTerm()).isEqualTo("LEFT(`k`, 3) DESC");
        assertThat(key.equalTo(new byte[] {(byte) 0xDF})).isEqualTo("LEFT(`k`, 3) = _latin1 X'df'");
    }

    @Test
    void aKeyFromTheLogBecomesAnExactCondition() {
        assertThat(equalTo(LogicalType.UNSIGNED, cells -> cells.integer(-1))).isEqualTo("`k` = 18446744073709551615");
        assertThat(equalTo(LogicalType.FLOAT, cells -> cells.float32(0.1f))).isEqualTo("`k` = 10000000149011612e-17");
        assertThat(equalTo(LogicalType.TEXT, cells -> cells.text("ß"))).isEqualTo("`k` = _utf8mb4 X'c39f'");
        Temporal time = new Temporal();
        time.date(2026, 3, 1);
        time.time(10, 0, 5);
        assertThat(equalTo(LogicalType.INSTANT, cells -> cells.temporal(time)))
                .isEqualTo("`k` = '2026-03-01 10:00:05'");
    }

    private static String equalTo(LogicalType type, Consumer<CellWriter> value) {
        ByteWriter out = new ByteWriter();
        value.accept(new CellWriter(out));
        return keyColumn(type, false).equalTo(new Row().read(new ByteReader(out.toByteArray()), 1), 0);
    }

    private static KeyColumn keyColumn(LogicalType type, boolean descending) {
        Column column = new Column("k", type, null, "", -1, -1, false, null, List.of("a", "b", "c"));
        return new KeyColumn(column, MySqlCharset.BINARY, "", descending, 0);
    }
}
