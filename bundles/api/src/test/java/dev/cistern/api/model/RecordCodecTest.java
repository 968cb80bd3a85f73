package dev.cistern.api.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RecordCodecTest {
    private static final TableSchema SCHEMA = new TableSchema(
            300,
            new TableDefinition(
                    new TableId("db", "public", "t"),
                    List.of(
                            Column.of("n", LogicalType.INTEGER),
                            Column.of("d", LogicalType.DOUBLE),
                            new Column("s", LogicalType.ENUM, null, "enum('é')", 1, -1, false, "é", List.of("é"))),
                    List.of(2, 0)));

    private final RecordWriter writer = new RecordWriter();

    @Property(seed = "1")
    void cellsAndFieldsReadBack(@ForAll long number, @ForAll double real, @ForAll String text) {
        writer.start(Op.INSERT, SCHEMA).field(new Field(1000), text).field(Field.LOG_OFFSET, number);
        writer.images().integer(number).float64(real).text(text).fetched();

        LogRecord record = view().copy();
        assertThat(record.fields().number(Field.LOG_OFFSET)).hasValue(number);
        assertThat(record.fields().text(new Field(1000))).hasValue(text);
        assertThat(record.fields().text(Field.SQL)).isEmpty();
        Row row = record.after();
        assertThat(List.of(row.integer(0), row.float64(1), row.text(2))).containsExactly(number, real, text);
        assertThat(List.of(row.isFetched(1), row.isFetched(2))).containsExactly(false, true);
    }

    @Property(seed = "1")
    void temporalsReadBack(@ForAll Random random) {
        int digits = random.nextInt(13);
        Temporal value = new Temporal()
                .date(random.nextInt(-5000, 5_874_898), random.nextInt(13), random.nextInt(32))
                .time(random.nextInt(1024), random.nextInt(60), random.nextInt(60))
                .fraction(random.nextLong((long) Math.pow(10, digits)), digits);
        writer.start(Op.INSERT, SCHEMA)
                .images()
                .temporal(random.nextBoolean() ? value.negate() : value)
                .sqlNull()
                .sqlNull();
        assertThat(view().after().temporal(0, new Temporal()))
                .usingRecursiveComparison()
                .isEqualTo(value);
    }

    @Test
    void aDefinitionReadsBack() {
        assertThat(TableDefinition.decode(SCHEMA.definition().encode())).isEqualTo(SCHEMA.definition());
    }

    @Test
    void aRowWithTooFewOrTooManyCellsIsRefused() {
        writer.start(Op.INSERT, SCHEMA).images().sqlNull().sqlNull();
        assertThatThrownBy(() -> view().after()).hasMessageContaining("does not fit its schema");
        writer.start(Op.DELETE, SCHEMA).images().sqlNull().sqlNull().sqlNull().sqlNull();
        assertThatThrownBy(() -> view().before()).hasMessageContaining("does not fit its schema");
    }

    private LogRecord view() {
        byte[] encoded = writer.encoded().toByteArray();
        return new LogRecord().wrap(7, encoded, 0, encoded.length, Map.of(300, SCHEMA)::get);
    }
}
