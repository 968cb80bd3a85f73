package dev.cistern.runtime.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.Temporal;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class TableMaskTest {
    private static final KeyedHash HASH = new KeyedHash("Jefe");

    @Test
    void textIsHashedAsInTheSecondExampleOfRfc4231() {
        assertThat(hashOf(LogicalType.TEXT, cells -> cells.text("what do ya want for nothing?")))
                .isEqualTo("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
    }

    @Test
    void equalValuesOfOtherTypesHaveEqualHashes() {
        assertThat(hashOf(LogicalType.INTEGER, cells -> cells.integer(100)))
                .isEqualTo(hashOf(LogicalType.TEXT, cells -> cells.text("100")))
                .isEqualTo(hashOf(LogicalType.DECIMAL, cells -> cells.text("100.00")))
                .isEqualTo(hashOf(LogicalType.DECIMAL, cells -> cells.text("100")))
                .isNotEqualTo(hashOf(LogicalType.DECIMAL, cells -> cells.text("1.00")));
        assertThat(hashOf(LogicalType.FLOAT, cells -> cells.float32(0.1f)))
                .isEqualTo(hashOf(LogicalType.DOUBLE, cells -> cells.float64(0.1f)));
        assertThat(hashOf(LogicalType.DATE, cells -> cells.temporal(new Temporal().date(2026, 3, 10))))
                .isEqualTo(hashOf(
                        LogicalType.DATETIME,
                        cells -> cells.temporal(new Temporal().date(2026, 3, 10).fraction(0, 3))));
    }

    @Test
    void bothImagesAreMaskedAndNullsAndFlagsStay() {
        TableSchema schema = schemaOf(LogicalType.TEXT);
        RecordWriter writer = new RecordWriter();
        writer.start(Op.UPDATE, schema)
                .field(Field.LOG_OFFSET, 7)
                .images()
                .integer(1)
                .sqlNull()
                .integer(2)
                .text("x")
                .fetched();
        LogRecord record = new LogRecord()
                .wrap(0, writer.encoded().array(), 0, writer.encoded().size(), id -> schema);

        assertThat(record.before().isNull(1)).isTrue();
        assertThat(record.after().integer(0)).isEqualTo(2);
        assertThat(record.after().text(1)).isEqualTo(hashOf(LogicalType.TEXT, cells -> cells.text("x")));
        assertThat(record.after().isFetched(1)).isTrue();
    }

    private static String hashOf(LogicalType type, Consumer<CellWriter> value) {
        ByteWriter out = new ByteWriter();
        value.accept(new CellWriter(out).masking(schemaOf(type).mask()).integer(1));
        return Row.of(out.toByteArray()).text(1);
    }

    private static TableSchema schemaOf(LogicalType type) {
        Column id = Column.of("id", LogicalType.INTEGER);
        Column secret = Column.of("secret", type);
        TableDefinition stored =
                new TableDefinition(TableId.of("a", "t"), List.of(id, secret.masked(HASH.keyId())), List.of(0));
        return new TableMask(new TableDefinition(stored.id(), List.of(id, secret), List.of(0)), stored, HASH, null)
                .schemaFor(new TableSchema(1, stored));
    }
}
