package dev.cistern.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;

/** Tests the typed getters against values as the native format renders them. */
class RowTest {
    private final ChangeRecord update = parse("""
            {"offset":8,"op":"update","tx":"t","time":"2026-03-01T10:00:00.120Z","db":"shop","table":"orders","later":[{}],
             "key":{"id":2},"oldKey":{"id":1},"before":{"id":1,"total":"12.00"},"untrusted":["total"],"unchanged":["body"],
             "after":{"id":2,"total":"12.00","big":18446744073709551615,"flag":1,"nan":"NaN","raw":"AP8=","span":"-838:59:58.5",
                      "day":"2026-03-01","zero":"0000-00-00","at":"2026-03-01T10:00:00.123456","utc":"2026-03-01T10:00:00Z",
                      "list":[1,null],"none":null}}""");

    @Test
    void eachTypeIsReadExactly() {
        Row row = update.after();
        assertThat(row.getInt("id")).isEqualTo(2);
        assertThat(row.getDecimal("total")).isEqualTo(new BigDecimal("12.00"));
        assertThat(row.getDecimal("big")).isEqualTo(new BigDecimal("18446744073709551615"));
        assertThat(row.getBoolean("flag")).isTrue();
        assertThat(row.getDouble("nan")).isNaN();
        assertThat(row.getBytes("raw")).containsExactly(0, -1);
        assertThat(row.getTime("span")).isEqualTo(Duration.ofHours(-839).plusMillis(1500));
        assertThat(row.getDate("day")).isEqualTo(LocalDate.of(2026, 3, 1));
        assertThat(row.getDateTime("at").getNano()).isEqualTo(123_456_000);
        assertThat(row.getInstant("utc")).isEqualTo(update.time().minusMillis(120));
        assertThat(row.getList("list")).isEqualTo(Arrays.asList(1L, null));
        assertThat(row.getLong("none")).isNull();
    }

    @Test
    void aValueOutsideATypesRangeThrowsButReadsAsText() {
        assertThatThrownBy(() -> update.after().getLong("big")).hasMessageContainingAll("big", "getString");
        assertThatThrownBy(() -> update.after().getDate("zero")).isInstanceOf(IllegalArgumentException.class);
        assertThat(update.after().getString("zero")).isEqualTo("0000-00-00");
    }

    @Test
    void absentAndUntrustedColumnsHaveNoValue() {
        assertThat(update.before().columns()).containsExactly("id");
        assertThat(update.oldKey()).contains(update.before());
        assertThat(update.unchanged()).containsExactly("body");
        assertThatThrownBy(() -> update.after().getString("body")).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void anUnknownOpIsReadAsOther() {
        assertThat(parse("{\"offset\":1,\"op\":\"later\"}").op()).isEqualTo(Op.OTHER);
        assertThat(parse("{\"offset\":1,\"op\":\"snapshot-end\"}").op()).isEqualTo(Op.SNAPSHOT_END);
    }

    private static ChangeRecord parse(String json) {
        try {
            return new ChangeRecord(JsonReader.object(json.getBytes(UTF_8)), json.length());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
