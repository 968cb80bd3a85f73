package dev.cistern.binlog.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.FormatDescription;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.WireType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OceanBaseLayoutTest {
    private static final TableId TABLE = TableId.of("shop", "orders");
    private static final WireColumn INT = new WireColumn(WireType.LONG, 0, 0, true, false);

    @Test
    void virtualColumnsAreLeftOutAndStoredOnesStay() {
        TableLayout declared = layout(Set.of(0, 2), varchar("label", 10), integer("id"), integer("total"));
        OceanBaseLayout fitted = OceanBaseLayout.of(declared, map(INT, INT)).orElseThrow();
        assertThat(fitted.layout().definition().columns())
                .extracting(Column::name)
                .containsExactly("id", "total");
        assertThat(fitted.layout().definition().key()).containsExactly(0);
    }

    @Test
    void aMapThatFitsInTwoWaysOrInNoneIsRefused() {
        TableLayout declared = layout(Set.of(0, 2), integer("a"), integer("id"), integer("b"));
        assertThat(OceanBaseLayout.of(declared, map(INT, INT))).isEmpty();
        assertThat(OceanBaseLayout.of(layout(Set.of(), integer("a"), integer("id")), map(INT)))
                .isEmpty();
    }

    /** 16,384 characters of 4 bytes wrap to a size of 0, which would mean a length of one byte. */
    @ParameterizedTest
    @ValueSource(ints = {16_384, 20_000, 262_144})
    void aVarcharWhoseSizeOverflowsHasALengthOfTwoBytes(int length) {
        WireColumn logged = new WireColumn(WireType.VARCHAR, (length * 4) & 0xFFFF, 0, true, false);
        OceanBaseLayout fitted = OceanBaseLayout.of(
                        layout(Set.of(), varchar("note", length), integer("id")), map(logged, INT))
                .orElseThrow();
        assertThat(fitted.map().columns().get(0).size()).isGreaterThan(255);
    }

    private static Column integer(String name) {
        return new Column(name, LogicalType.INTEGER, null, "int", -1, -1, true, null, List.of());
    }

    private static Column varchar(String name, int length) {
        return new Column(name, LogicalType.TEXT, null, "varchar(" + length + ")", length, -1, true, null, List.of());
    }

    /** The second column is the key. */
    private static TableLayout layout(Set<Integer> generated, Column... columns) {
        return new TableLayout(
                new TableDefinition(TABLE, List.of(columns), List.of(1)),
                Stream.of(columns)
                        .map(column -> column.type() == LogicalType.TEXT ? MySqlCharset.UTF8MB4 : MySqlCharset.BINARY)
                        .toList(),
                generated,
                MySqlCharset.UTF8MB4,
                false);
    }

    private static TableMap map(WireColumn... columns) {
        return new TableMap(
                TABLE,
                List.of(columns),
                new OptionalMetadata(List.of(columns), new ByteReader(new byte[0]), false),
                new FormatDescription("5.7.25", false, true, false));
    }
}
