package dev.cistern.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.Temporal;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.common.json.JsonStrings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class NativeJsonTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TableSchema ORDERS = new TableSchema(
            1,
            new TableDefinition(
                    TableId.of("shop", "orders"),
                    List.of(
                            Column.of("id", LogicalType.INTEGER),
                            Column.of("total", LogicalType.DECIMAL),
                            Column.of("note", LogicalType.TEXT)),
                    List.of(0)));
    private static final String HEAD = "{'offset':8,'op':'%s','tx':'g:2','time':'2026-03-01T10:00:00.120Z'";
    private static final String TABLE = HEAD + ",'db':'shop','table':'orders'";

    private final RecordWriter writer = new RecordWriter();

    @Test
    void anUpdateHasBothKeysAndBothImages() {
        writer.start(Op.UPDATE, ORDERS)
                .images()
                .integer(1)
                .text("9.90")
                .sqlNull()
                .integer(2)
                .text("12.00")
                .text("x")
                .fetched();
        assertRenders(
                ORDERS,
                TABLE
                        + ",'key':{'id':2},'oldKey':{'id':1},'before':{'id':1,'total':'9.90','note':null},'after':{'id':2,'total':'12.00','note':'x'},'fetched':['note']}");
    }

    @Test
    void absentColumnsAreCompletedAndListed() {
        writer.start(Op.UPDATE, ORDERS)
                .images()
                .integer(1)
                .absent()
                .absent()
                .absent()
                .text("12.00")
                .absent();
        assertRenders(
                ORDERS,
                TABLE
                        + ",'key':{'id':1},'before':{'id':1,'total':'12.00'},'after':{'id':1,'total':'12.00'},'untrusted':['total','note'],'unchanged':['note']}");

        writer.start(Op.DELETE, ORDERS).images().integer(1).absent().sqlNull();
        assertRenders(
                ORDERS, TABLE + ",'key':{'id':1},'before':{'id':1,'total':null,'note':null},'untrusted':['total']}");
    }

    @Test
    void anUntrustedValueIsNotCopiedToTheAfterImage() {
        writer.start(Op.UPDATE, ORDERS)
                .images()
                .integer(1)
                .sqlNull()
                .sqlNull()
                .untrusted()
                .integer(1)
                .sqlNull()
                .absent();
        assertRenders(
                ORDERS,
                TABLE
                        + ",'key':{'id':1},'before':{'id':1,'total':null,'note':null},'after':{'id':1,'total':null},'untrusted':['note'],'unchanged':['note']}");
    }

    @Test
    void recordsWithoutRows() {
        writer.start(Op.COMMIT).field(Field.POSITION, "binlog.000003:764");
        assertRenders(null, HEAD + ",'position':'binlog.000003:764'}");
        writer.start(Op.DDL, ORDERS)
                .field(Field.SQL, "DROP")
                .field(Field.DROPPED, 1)
                .field(new Field(1000), 5);
        assertRenders(ORDERS, TABLE + ",'sql':'DROP','dropped':true}");
        writer.start(Op.GAP).field(Field.REASON, "purged");
        assertRenders(null, HEAD + ",'reason':'purged'}");
    }

    @Test
    void specialValues() {
        assertThat(value(LogicalType.UNSIGNED, cells -> cells.integer(-1))).isEqualTo("18446744073709551615");
        assertThat(value(LogicalType.BOOLEAN, cells -> cells.integer(1))).isEqualTo("true");
        assertThat(value(LogicalType.DOUBLE, cells -> cells.float64(2e23))).isEqualTo("2.0E23");
        assertThat(value(LogicalType.FLOAT, cells -> cells.float32(Float.NaN))).isEqualTo("\"NaN\"");
        assertThat(value(LogicalType.DOUBLE, cells -> cells.float64(Double.NEGATIVE_INFINITY)))
                .isEqualTo("\"-Infinity\"");
        assertThat(value(
                        LogicalType.DATE,
                        cells -> cells.temporal(new Temporal().infinity().negate())))
                .isEqualTo("\"-infinity\"");
        assertThat(value(
                        LogicalType.INSTANT,
                        cells -> cells.temporal(
                                new Temporal().date(-44, 3, 15).time(12, 0, 1).fraction(5, 2))))
                .isEqualTo("\"0044-03-15T12:00:01.05Z BC\"");
    }

    @Test
    void arrays() {
        ByteWriter inner = new ByteWriter().put(1);
        new CellWriter(inner).integer(1).sqlNull();
        ByteWriter outer = new ByteWriter().put(2);
        new CellWriter(outer).bytes(inner).bytes(inner);
        assertThat(value(LogicalType.ARRAY, cells -> cells.bytes(outer))).isEqualTo("[[1,null],[1,null]]");
        assertThat(value(LogicalType.ARRAY, cells -> cells.bytes(new ByteWriter().put(1))))
                .isEqualTo("[]");
        assertThat(value(LogicalType.ARRAY, cells -> cells.text("\0[0:0]={1}"))).isEqualTo("\"[0:0]={1}\"");
    }

    @Property(seed = "1")
    void anyTextAndNumberRoundTrips(@ForAll String text, @ForAll long bits) throws IOException {
        String padded = "plain start " + text + "\"\\\u001f plain end";
        assertThat(JSON.readTree(value(LogicalType.TEXT, cells -> cells.text(padded)))
                        .asText())
                .isEqualTo(padded);
        double number = Double.longBitsToDouble(bits);
        assertThat(Double.valueOf(JSON.readTree(value(LogicalType.DOUBLE, cells -> cells.float64(number)))
                        .asText()))
                .isEqualTo(Double.valueOf(number));
    }

    @Property(seed = "1")
    void anyBytesGiveValidJson(@ForAll byte[] bytes) throws IOException {
        assertThat(JSON.readTree(value(LogicalType.BINARY, cells -> cells.bytes(bytes, 0, bytes.length)))
                        .binaryValue())
                .isEqualTo(bytes);
        byte[] json = JsonStrings.put(new ByteWriter(), bytes, 0, bytes.length).toByteArray();
        String strictlyDecoded =
                UTF_8.newDecoder().decode(ByteBuffer.wrap(json)).toString();
        assertThat(JSON.readTree(strictlyDecoded).asText().replace("\uFFFD", ""))
                .isEqualTo(new String(bytes, UTF_8).replace("\uFFFD", ""));
    }

    private String value(LogicalType type, Consumer<CellWriter> cell) {
        Column column = new Column(
                "v", type, type == LogicalType.ARRAY ? LogicalType.INTEGER : null, "", -1, -1, true, null, List.of());
        TableSchema schema =
                new TableSchema(1, new TableDefinition(new TableId("d", "s", "t"), List.of(column), List.of()));
        cell.accept(writer.start(Op.READ, schema).images());
        String line = render(schema);
        String before = "\"db\":\"d\",\"schema\":\"s\",\"table\":\"t\",\"after\":{\"v\":";
        assertThat(line).contains(before);
        return line.substring(line.indexOf(before) + before.length(), line.length() - "}}\n".length());
    }

    private void assertRenders(TableSchema schema, String expected) {
        String op = Op.of(writer.encoded().array()[0]).label();
        assertThat(render(schema)).isEqualTo(expected.formatted(op).replace('\'', '"') + "\n");
    }

    private String render(TableSchema schema) {
        long micros = Instant.parse("2026-03-01T10:00:00.120Z").toEpochMilli() * 1000 + 999;
        byte[] begin = new TransactionInfo("g:2", micros, Fields.NONE)
                .encode(new RecordWriter())
                .toByteArray();
        byte[] encoded = writer.encoded().toByteArray();
        LogRecord record = new LogRecord()
                .wrap(7, begin, 0, begin.length, id -> schema)
                .wrap(8, encoded, 0, encoded.length, id -> schema);
        ByteWriter out = new ByteWriter();
        new NativeJsonRenderer().render(record, out);
        return out.toString();
    }
}
