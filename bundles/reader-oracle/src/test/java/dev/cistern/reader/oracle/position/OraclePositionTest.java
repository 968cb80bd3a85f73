package dev.cistern.reader.oracle.position;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.Position;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OraclePositionTest {
    private static final OraclePosition START = new OraclePosition("db", Map.of(1, 5L), 90, 100, 100, Map.of());

    @Test
    void formatVersion1StaysReadable() {
        OraclePosition position = START.after(commit(1, 6, 700, 120));
        byte[] stored = HexFormat.of().parseHex("01066f7261636c650264620101055a7864010106bc0578");

        assertThat(position.encode()).isEqualTo(stored);
        assertThat(OraclePosition.decode(Position.of(stored, ""))).isEqualTo(position);
        assertThat(position.text()).isEqualTo("90:120");
    }

    @Test
    void aCommitIsCoveredOnlyIfBothItsAddressAndItsScnWereReachedInItsThread() {
        OraclePosition position = START.after(commit(1, 6, 700, 120)).after(commit(1, 6, 710, 119));

        assertThat(Stream.of(
                        commit(1, 6, 700, 120), commit(1, 6, 710, 119), commit(1, 5, 900, 110), commit(2, 9, 1, 100)))
                .allMatch(position::covers);
        assertThat(Stream.of(
                        commit(1, 6, 720, 120), commit(1, 6, 720, 115), commit(1, 6, 690, 121), commit(2, 1, 1, 110)))
                .noneMatch(position::covers);
    }

    private static RedoRow commit(int thread, long sequence, long address, long scn) {
        return new RedoRow(
                thread, sequence, address, scn, 0, RedoRow.COMMIT, 1, false, 0, "", "", "", RedoRow.Pass.FIRST);
    }
}
