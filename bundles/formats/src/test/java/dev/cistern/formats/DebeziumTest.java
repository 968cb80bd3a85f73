package dev.cistern.formats;

import static dev.cistern.formats.SampleTable.json;
import static dev.cistern.formats.SampleTable.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Temporal;
import dev.cistern.formats.canal.CanalFormat;
import dev.cistern.formats.debezium.DebeziumFormat;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Covers what the comparison with Debezium's engine cannot: deliberate differences, and whole value ranges. */
class DebeziumTest {
    private static final RecordFormat PLAIN = new DebeziumFormat.Plain();
    private static final RecordFormat WITH_SCHEMA = new DebeziumFormat.WithSchema();
    private static final RecordFormat READABLE = new DebeziumFormat.ForFlink();
    private static final Column ID = required("id", LogicalType.INTEGER, "integer", -1, -1);
    private static final Column N = required("n", LogicalType.INTEGER, "integer", -1, -1);

    private final SampleTable table = new SampleTable("postgres", ID, N);

    @Test
    void absentColumnsOfADeleteAreNullAndOptional() {
        table.start(Op.DELETE).images().integer(1).absent();
        List<JsonNode> lines = table.lines(WITH_SCHEMA);
        assertThat(lines.get(0).at("/value/payload/before")).isEqualTo(json("{'id':1,'n':null}"));
        assertThat(lines.get(0).at("/value/schema/fields/0/fields/1"))
                .isEqualTo(json("{'type':'int32','optional':true,'field':'n'}"));
        assertThat(lines.get(0).get("headers")).isEqualTo(json("{'cistern.untrusted':['n']}"));
        assertThat(lines.get(1).get("value").isNull()).isTrue();
    }

    @Test
    void aPartialBeforeImageIsNotFilledFromTheAfterImage() {
        table.start(Op.UPDATE).images().integer(1).absent().absent().integer(5);
        assertThat(table.value(PLAIN).get("before").isNull()).isTrue();
        table.start(Op.UPDATE).images().integer(1).absent().integer(2).integer(5);
        assertThat(table.value(PLAIN).get("before")).isEqualTo(json("{'id':1,'n':null}"));
    }

    @Test
    void anUnchangedNumberBecomesTheUnavailablePlaceholder() {
        table.start(Op.UPDATE).images().integer(1).absent().absent().absent();
        JsonNode value = table.value(WITH_SCHEMA);
        assertThat(value.at("/payload/after")).isEqualTo(json("{'id':1,'n':'__debezium_unavailable_value'}"));
        assertThat(value.at("/schema/fields/1/fields/1/type").asText()).isEqualTo("string");
    }

    @Test
    void theReadableProfileRefusesWhatFlinkWouldMisread() {
        table.start(Op.DELETE).images().integer(1).absent();
        assertThatThrownBy(() -> table.lines(READABLE))
                .hasMessageContainingAll("shop.t at offset 8", "REPLICA IDENTITY FULL");
        table.start(Op.TRUNCATE);
        assertThatThrownBy(() -> table.lines(READABLE)).hasMessageContaining("truncates shop.t");
    }

    @Test
    void theReadableProfileShowsSqlTextAndNoZeroDate() {
        SampleTable times = new SampleTable(
                "mysql",
                required("at", LogicalType.INSTANT, "timestamp(3)", -1, 3),
                required("on", LogicalType.DATE, "date", -1, -1));
        times.start(Op.READ)
                .images()
                .temporal(new Temporal().date(2024, 2, 29).time(1, 2, 3).fraction(120, 3))
                .temporal(new Temporal());
        JsonNode value = times.value(READABLE);
        assertThat(value.get("after")).isEqualTo(json("{'at':'2024-02-29 01:02:03.120Z','on':null}"));
        assertThat(List.of(
                        value.get("op").asText(), value.at("/source/snapshot").asText()))
                .containsExactly("r", "incremental");
    }

    @Test
    void aSnapshotRowHasNoPositionAndSnapshotMarkersHaveNoMessage() {
        table.start(Op.READ).images().integer(1).integer(2);
        JsonNode source = table.value(PLAIN).get("source");
        assertThat(List.of(source.get("lsn"), source.get("sequence"), source.get("txId")))
                .allMatch(JsonNode::isNull);
        for (RecordFormat format : List.of(PLAIN, READABLE, new CanalFormat(), new NativeJsonFormat())) {
            table.start(Op.READ).images().integer(1).integer(2);
            assertThat(table.messages(format)).hasSize(1);
            table.start(Op.SNAPSHOT_BEGIN);
            assertThat(table.messages(format)).isEmpty();
            table.start(Op.SNAPSHOT_END).field(Field.OUTCOME, "done");
            assertThat(table.messages(format)).isEmpty();
        }
    }

    @Test
    void aGapAndAStatementStayNativeAndDdlIsLeftOut() {
        table.start(Op.GAP).field(Field.REASON, "purged");
        assertThat(table.lines(PLAIN).get(0).get("op").asText()).isEqualTo("gap");
        table.start(Op.STATEMENT).field(Field.SQL, "DELETE FROM t");
        assertThat(table.lines(PLAIN).get(0).get("sql").asText()).isEqualTo("DELETE FROM t");
        table.start(Op.DDL).field(Field.SQL, "DROP TABLE t");
        assertThat(table.lines(PLAIN)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "DECIMAL, numeric, -1, NaN",
        "DECIMAL, 'numeric(5,2)', 5, -Infinity",
        "TEXT, interval, -1, infinity",
        "TEXT, interval, -1, 178000000 years",
        "TEXT, time with time zone, -1, 24:00:00+00"
    })
    void aValueThatItsTypeCannotHoldIsSentAsText(LogicalType type, String declared, long length, String text) {
        SampleTable odd = new SampleTable("postgres", required("v", type, declared, length, 2));
        odd.start(Op.INSERT).images().text(text);
        JsonNode line = odd.lines(WITH_SCHEMA).get(0);
        assertThat(line.at("/value/payload/after/v").asText()).isEqualTo(text);
        assertThat(List.of(line.at("/key/schema/fields/0/type"), line.at("/value/schema/fields/1/fields/0/type")))
                .allMatch(name -> name.asText().equals("string"));
    }

    @Test
    void anInvalidDateIsSentAsText() {
        SampleTable days = new SampleTable("mysql", required("v", LogicalType.DATE, "date", -1, -1));
        days.start(Op.INSERT).images().temporal(new Temporal().date(2023, 2, 31));
        assertThat(days.value(PLAIN).at("/after/v").asText()).isEqualTo("2023-02-31");
    }

    @Property(seed = "1")
    void everyDecimalRoundTrips(
            @ForAll long digits, @ForAll @IntRange(max = 63) int shift, @ForAll @IntRange(min = -3, max = 20) int scale)
            throws IOException {
        BigDecimal value = BigDecimal.valueOf(digits >> shift, scale);
        SampleTable prices = new SampleTable("postgres", required("v", LogicalType.DECIMAL, "numeric", 40, scale));
        prices.start(Op.INSERT).images().text(value.toPlainString());
        assertThat(prices.value(PLAIN).at("/after/v").binaryValue())
                .isEqualTo(value.unscaledValue().toByteArray());
    }

    @Property(seed = "1")
    void everyTimestampRoundTrips(
            @ForAll @LongRange(min = -62_000_000_000_000_000L, max = 253_000_000_000_000_000L) long micros) {
        Instant instant = Instant.ofEpochSecond(micros / 1_000_000, micros % 1_000_000 * 1000);
        LocalDateTime utc = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        Temporal value = new Temporal()
                .date(utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth())
                .time(utc.getHour(), utc.getMinute(), utc.getSecond())
                .fraction(utc.getNano() / 1000, 6);
        SampleTable times = new SampleTable(
                "postgres",
                required("wall", LogicalType.DATETIME, "timestamp", -1, -1),
                required("at", LogicalType.INSTANT, "timestamptz", -1, -1));
        times.start(Op.INSERT).images().temporal(value).temporal(value);
        JsonNode row = times.value(PLAIN).get("after");
        assertThat(row.get("wall").asLong()).isEqualTo(micros);
        assertThat(Instant.parse(row.get("at").asText())).isEqualTo(instant);
    }
}
