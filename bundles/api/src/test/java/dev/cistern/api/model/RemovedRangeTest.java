package dev.cistern.api.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RemovedRangeTest {
    private static final TableDefinition TABLE =
            new TableDefinition(TableId.of("db", "t"), List.of(Column.of("day", LogicalType.DATE)), List.of());

    @Test
    void aStoredRangeHasItsLowerBoundAndLacksItsUpper() {
        RemovedRange written =
                new RemovedRange(0, row(cells -> cells.temporal(day(2)).temporal(day(4))));
        RemovedRange range = RemovedRange.allOf(
                        Fields.NONE.with(Field.REMOVED_RANGES, RemovedRange.encode(List.of(written))))
                .get(0);

        assertThat(Stream.of(1, 2, 3, 4).filter(day -> contains(range, day(day))))
                .containsExactly(2, 3);
    }

    @Test
    void anOpenRangeHasOneInfinityAndNoNull() {
        RemovedRange range = new RemovedRange(0, row(cells -> cells.absent().temporal(day(4))));

        assertThat(contains(range, new Temporal().infinity().negate())).isTrue();
        assertThat(contains(range, new Temporal().infinity())).isFalse();
        assertThat(range.contains(TABLE, row(CellWriter::sqlNull))).isFalse();
    }

    @Test
    void aRangeDoesNotDecideDatesThatAreNotInTheCalendar() {
        RemovedRange range = new RemovedRange(0, row(cells -> cells.absent().temporal(day(4))));

        assertThat(Stream.of(0, 28, 29)
                        .filter(day ->
                                range.decides(TABLE, row(cells -> cells.temporal(new Temporal().date(2026, 2, day))))))
                .containsExactly(28);
    }

    private static boolean contains(RemovedRange range, Temporal value) {
        return range.contains(TABLE, row(cells -> cells.temporal(value)));
    }

    private static Temporal day(int ofMonth) {
        return new Temporal().date(2026, 1, ofMonth);
    }

    private static Row row(Consumer<CellWriter> cells) {
        ByteWriter out = new ByteWriter();
        cells.accept(new CellWriter(out));
        return Row.of(out.toByteArray());
    }
}
