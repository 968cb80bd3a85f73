package dev.cistern.reader.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.binlog.event.Gtid;
import dev.cistern.binlog.event.GtidSet;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.reader.mysql.server.ServerFacts;
import org.junit.jupiter.api.Test;

class MySqlPositionTest {
    private static final String SOURCE = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final MySqlPosition STORED =
            new MySqlPosition(SOURCE, new LogPoint("binlog.000003", 764), 99, GtidSet.parse(SOURCE + ":1-5"));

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
    void anotherReadersPositionIsRefused() {
        assertThatThrownBy(() -> MySqlPosition.decode(Position.of(new byte[] {1, 2}, "")))
                .hasMessageContaining("not written by");
    }

    @Test
    void gtidsCarryOverOnlyToAServerThatHasThemAll() {
        assertThat(STORED.resumedOn(replicaWith(SOURCE + ":1-7")).gtids()).isEqualTo(STORED.gtids());
        assertThatThrownBy(() -> STORED.resumedOn(replicaWith(SOURCE + ":1-4")))
                .hasMessageContaining("lacks transactions");
    }

    @Test
    void anAnonymousTransactionEndsResumingByGtid() {
        assertThat(STORED.after(new Gtid(null, 0, 0), new LogPoint("binlog.000003", 900))
                        .text())
                .isEqualTo("binlog.000003:900");
    }

    private static ServerFacts replicaWith(String executed) {
        LogPoint point = new LogPoint("replica.000001", 4);
        return new ServerFacts("another", false, point, point, GtidSet.parse(executed), GtidSet.parse(""), "");
    }
}
