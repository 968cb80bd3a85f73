package dev.cistern.reader.postgres.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueParsersTest {
    @Property(seed = "1")
    void integersReadBack(@ForAll long value) {
        assertThat(parse(LogicalType.INTEGER, null, Long.toString(value)).integer(0))
                .isEqualTo(value);
    }

    @Property(seed = "1")
    void instantsKeepTheirEraAndTheirDigits(@ForAll Random random) {
        String fraction = random.nextBoolean()
                ? ""
                : "." + String.valueOf(1_000_000 + random.nextInt(1_000_000)).substring(1 + random.nextInt(6));
        String text = String.format(
                Locale.ROOT,
                "%04d-%02d-%02d %02d:%02d:%02d%s+00%s",
                1 + random.nextInt(294_276),
                1 + random.nextInt(12),
                1 + random.nextInt(31),
                random.nextInt(24),
                random.nextInt(60),
                random.nextInt(60),
                fraction,
                random.nextBoolean() ? " BC" : "");
        ByteWriter shown = new ByteWriter();
        parse(LogicalType.INSTANT, null, text).temporal(0, new Temporal()).format(LogicalType.INSTANT, shown);
        assertThat(shown).hasToString(text.replaceFirst(" ", "T").replace("+00", "Z"));
    }

    @Property(seed = "1")
    void arrayElementsSurviveQuoting(@ForAll List<String> words) {
        List<String> elements = Stream.concat(words.stream(), Stream.of("NULL", "\\\"},{", null))
                .toList();
        String text = elements.stream()
                .map(element -> element == null
                        ? "NULL"
                        : '"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(",", "{", "}"));
        Row cell = parse(LogicalType.ARRAY, LogicalType.TEXT, text);
        Row row =
                new Row().read(new ByteReader(cell.array(), cell.offset(0) + 1, cell.length(0) - 1), Integer.MAX_VALUE);
        assertThat(IntStream.range(0, row.size()).mapToObj(i -> row.isNull(i) ? null : row.text(i)))
                .isEqualTo(elements);
    }

    @ParameterizedTest
    @CsvSource({
        "INSTANT, 2026-03-01 10:00:00+02",
        "INSTANT, 2026-03-01 10:00:00+00:30",
        "DATE, 01.03.2026",
        "BINARY, \\001",
        "INTEGER, x"
    })
    void textUnderOtherSettingsIsRefusedNotMisread(LogicalType type, String text) {
        assertThatThrownBy(() -> parse(type, null, text)).isInstanceOf(IllegalArgumentException.class);
    }

    private static Row parse(LogicalType type, LogicalType element, String text) {
        ByteWriter cell = new ByteWriter();
        ValueParsers.of(new Column("c", type, element, "", -1, -1, true, null, List.of()), ',')
                .parse(new ByteReader(text.getBytes(UTF_8)), new CellWriter(cell));
        return new Row().read(new ByteReader(cell.toByteArray()), 1);
    }
}
