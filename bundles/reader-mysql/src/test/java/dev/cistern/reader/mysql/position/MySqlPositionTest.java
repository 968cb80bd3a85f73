package dev.cistern.reader.mysql.position;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.MySqlGtidSet;
import org.junit.jupiter.api.Test;

class MySqlPositionTest {
    private static final String SOURCE = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final MySqlPosition STORED =
            new MySqlPosition(SOURCE, new BinlogOffset("binlog.000003", 764), 99, MySqlGtidSet.parse(SOURCE + ":1-5"));

    @Test
    void formatVersionOneStaysReadable() {
        ByteWriter versionOne = new ByteWriter()
                .put(1)
                .putString("mysql")
                .putString(SOURCE)
                .putString("binlog.000003")
                .putVarLong(764)
                .put(99)
                .putString(SOURCE + ":1-5");
        assertThat(MySqlPosition.decode(Position.of(versionOne.toByteArray(), "")))
                .isEqualTo(STORED);
        assertThat(MySqlPosition.decode(STORED)).isEqualTo(STORED);
    }

    @Test
    void withoutGtidsPositionsAreOrderedByFileNumberAndOffset() {
        assertThat(at("binlog.000003", 763).precedes(STORED)).isTrue();
        assertThat(at("binlog.000003", 764).precedes(STORED)).isFalse();
        assertThat(at("binlog.000004", 4).precedes(STORED)).isFalse();
        assertThat(at("binlog.999999", 900).precedes(at("binlog.1000000", 4))).isTrue();
    }

    @Test
    void withGtidsAPositionPrecedesAnyThatHasATransactionItLacks() {
        MySqlPosition laterFile = at("binlog.000009", 4);
        assertThat(laterFile.withGtids(MySqlGtidSet.parse(SOURCE + ":1-3:5-9")).precedes(STORED))
                .isTrue();
        assertThat(laterFile.withGtids(MySqlGtidSet.parse(SOURCE + ":1-5")).precedes(STORED))
                .isFalse();
    }

    @Test
    void theTextIsTheGtidSetUnlessThatIsMissingOrEmpty() {
        assertThat(STORED.text()).isEqualTo(SOURCE + ":1-5");
        assertThat(STORED.withGtids(null).text()).isEqualTo("binlog.000003:764");
        assertThat(STORED.withGtids(MySqlGtidSet.EMPTY).text()).isEqualTo("binlog.000003:764");
    }

    @Test
    void anotherReadersPositionIsRefused() {
        assertThatThrownBy(() -> MySqlPosition.decode(Position.of(new byte[] {1, 2}, "")))
                .hasMessageContaining("not written by");
    }

    private static MySqlPosition at(String file, long offset) {
        return new MySqlPosition(SOURCE, new BinlogOffset(file, offset), 0, null);
    }
}
