package dev.cistern.runtime.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.runtime.commit.RowKey;
import dev.cistern.runtime.state.StateCodec;
import java.util.HexFormat;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Pins the bytes of format version 1, which every later version of Cistern must read. */
class SnapshotStateCodecsTest {
    private static final ListedTable TABLE = new ListedTable(TableId.of("d", "t"), "7", 300);

    @Test
    void eachKindOfStateKeepsItsBytes() {
        assertStored(
                SnapshotStateCodecs.RULES, FilterRules.ofTables("d.*", "d.x"), "snapshot:rules:", "03642e2a03642e78");
        assertStored(SnapshotStateCodecs.REQUEST, SnapshotPlan.NO_TABLES, "snapshot:order:", "00032a2e2a");
        assertStored(SnapshotStateCodecs.QUEUED, TABLE, "snapshot:queued:", "0801016400017400000137ac02");
        assertStored(
                SnapshotStateCodecs.PROGRESS,
                new TableSnapshotProgress(TABLE, new UUID(1, 2), "AQ==", true, 5),
                "snapshot:copying:",
                "0801016400017400000137ac0224"
                        + "30303030303030302d303030302d303030312d303030302d303030303030303030303032"
                        + "0441513d3d0105");
        assertStored(SnapshotStateCodecs.MOVED_KEYS, RowKey.of(new byte[] {1, 2}), "snapshot:stray:", "020102");
        assertStored(SnapshotStateCodecs.FAILURES, "why", "snapshot:failed:", "03776879");
        assertStored(
                SnapshotStateCodecs.GAP_REPAIRS, new GapRepairs.GapRepairState(-1, 9, true), "snapshot:gap:", "010901");
        assertStored(
                SnapshotStateCodecs.SUMMARY,
                new SnapshotSummary(SnapshotStatus.State.DONE, "d.t", 1, 2, 3, 4, "e", 5),
                "snapshot:summary:",
                "04444f4e4503642e7401020304016505");
    }

    /** The hex string is what follows the byte of the format version. */
    private static <T> void assertStored(StateCodec<T> codec, T value, String prefix, String hex) {
        assertThat(codec.prefix()).isEqualTo(prefix);
        assertThat(HexFormat.of().formatHex(codec.encode(value, new ByteWriter())))
                .isEqualTo("01" + hex);
        assertThat(codec.decode(HexFormat.of().parseHex("01" + hex))).isEqualTo(value);
    }
}
