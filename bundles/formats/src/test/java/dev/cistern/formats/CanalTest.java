package dev.cistern.formats;

import static dev.cistern.formats.SampleTable.json;
import static dev.cistern.formats.SampleTable.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Temporal;
import dev.cistern.formats.canal.CanalFormat;
import java.sql.Types;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanalTest {
    private static final RecordFormat CANAL = new CanalFormat();

    private final SampleTable table = new SampleTable(
            "mysql",
            required("id", LogicalType.UNSIGNED, "bigint unsigned", -1, -1),
            required("price", LogicalType.DECIMAL, "decimal(10,2)", 10, 2),
            required("note", LogicalType.TEXT, "text", -1, -1));

    @Test
    void oldListsOnlyTheChangedColumns() {
        table.start(Op.UPDATE)
                .images()
                .integer(1)
                .text("9.00")
                .sqlNull()
                .integer(1)
                .text("9.00")
                .text("x");
        ObjectNode value = (ObjectNode) table.value(CANAL);
        assertThat(value.remove("ts").asLong()).isGreaterThan(value.get("es").asLong());
        assertThat(value).isEqualTo(json("""
                {'data':[{'id':'1','price':'9.00','note':'x'}],'database':'shop','es':1700000001000,'gtid':'g:2','id':8,'isDdl':false,
                 'mysqlType':{'id':'bigint unsigned','price':'decimal(10,2)','note':'text'},'old':[{'note':null}],'pkNames':['id'],
                 'sql':'','sqlType':{'id':-5,'price':3,'note':2005},'table':'t','type':'UPDATE'}"""));
    }

    @Test
    void absentColumnsAreOmitted() {
        table.start(Op.UPDATE)
                .images()
                .integer(1)
                .absent()
                .absent()
                .absent()
                .text("1.00")
                .absent();
        assertThat(table.value(CANAL).get("data")).isEqualTo(json("[{'id':'1','price':'1.00'}]"));
        assertThat(table.value(CANAL).get("old").isNull()).isTrue();
        table.start(Op.UPDATE)
                .images()
                .integer(1)
                .absent()
                .absent()
                .integer(2)
                .text("1.00")
                .absent();
        assertThat(table.value(CANAL).get("old")).isEqualTo(json("[{'id':'1'}]"));
        table.start(Op.DELETE).images().integer(-1).absent().absent();
        assertThat(table.value(CANAL).get("data")).isEqualTo(json("[{'id':'18446744073709551615'}]"));
        assertThat(table.value(CANAL).at("/sqlType/id").asInt()).isEqualTo(Types.DECIMAL);
    }

    @Test
    void valuesUseCanalsEncodings() {
        SampleTable kinds = new SampleTable(
                "mysql",
                required("e", LogicalType.ENUM, "enum('a','b')", -1, -1, "a", "b"),
                required("s", LogicalType.SET, "set('a','b','c')", -1, -1, "a", "b", "c"),
                required("b", LogicalType.BINARY, "blob", -1, -1),
                required("bits", LogicalType.BITS, "bit(12)", 12, -1),
                required("at", LogicalType.INSTANT, "timestamp(3)", -1, 3));
        kinds.start(Op.INSERT)
                .images()
                .text("b")
                .text("a,c")
                .bytes(new byte[] {65, -1}, 0, 2)
                .integer(0xAAA)
                .temporal(new Temporal().date(2024, 2, 29).time(23, 59, 59).fraction(120, 3));
        assertThat(kinds.value(CANAL).at("/data/0"))
                .isEqualTo(json("{'e':'2','s':'5','b':'Aÿ','bits':'2730','at':'2024-02-29 23:59:59.120'}"));
    }

    @ParameterizedTest
    @CsvSource({
        "/* index */ create table t (id int), CREATE",
        "CREATE UNIQUE INDEX i ON t (id), CINDEX",
        "DROP INDEX i ON t, DINDEX",
        "ALTER TABLE t ADD INDEX (id), ALTER"
    })
    void ddlTypeIsDerivedFromTheStatement(String sql, String kind) {
        table.start(Op.DDL).field(Field.SQL, sql);
        JsonNode value = table.value(CANAL);
        assertThat(Stream.of("type", "isDdl", "sql", "data")
                        .map(name -> value.get(name).asText()))
                .containsExactly(kind, "true", sql, "null");
    }

    @Test
    void dropRenameAndTruncateHaveTheirOwnTypes() {
        table.start(Op.DDL).field(Field.SQL, "DROP TABLE t").field(Field.DROPPED, 1);
        assertThat(table.value(CANAL).get("type").asText()).isEqualTo("ERASE");
        table.start(Op.DDL).field(Field.SQL, "ALTER TABLE u RENAME TO t").field(Field.RENAMED_FROM, "u");
        assertThat(table.value(CANAL).get("type").asText()).isEqualTo("RENAME");
        table.start(Op.TRUNCATE);
        assertThat(table.value(CANAL).get("sql").asText()).isEqualTo("TRUNCATE TABLE `shop`.`t`");
    }
}
