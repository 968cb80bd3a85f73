package dev.cistern.reader.db2.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.TableId;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class Db2TableTest {
    @Test
    void formatVersion1StaysReadable() {
        Db2Table table = new Db2Table(
                new TableId("D", "S", "T"),
                List.of(-1, 2),
                List.of(new Db2Column("C", "XML", 0, 0, true, 0)),
                List.of(0),
                1);
        byte[] stored = HexFormat.of().parseHex("0101440153015402010401014303584d4c00000100010001");

        assertThat(table.encode()).isEqualTo(stored);
        assertThat(Db2Table.decode(stored)).isEqualTo(table);
    }
}
