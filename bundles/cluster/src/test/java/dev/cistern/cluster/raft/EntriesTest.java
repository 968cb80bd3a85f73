package dev.cistern.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.ratis.server.protocol.TermIndex;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntriesTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, Entry.MAX_BYTES, Entry.MAX_BYTES + 1, 3 * Entry.MAX_BYTES})
    void aSplitChangeIsJoinedEvenWithOthersInBetween(int size) {
        byte[] change = new byte[size];
        new Random(size).nextBytes(change);
        Reassembly reassembly = new Reassembly();
        List<byte[]> joined = new ArrayList<>();

        for (Entry entry : Entry.allOf(7, change)) {
            assertThat(reassembly.add(Entry.allOf(0, new byte[] {1}).get(0))).contains(new byte[] {1});
            assertThat(Entry.decode(entry.encode())).isEqualTo(entry);
            reassembly.add(entry).ifPresent(joined::add);
        }

        assertThat(joined).containsExactly(change);
        assertThat(reassembly.isEmpty()).isTrue();
    }

    @Test
    void theRaftLogIsCutBetweenTransactionsAndWaitsForAFollowerUpToALimit() {
        LogCompaction compaction = new LogCompaction();
        int size = (int) (LogCompaction.KEPT_BYTES / 4);
        for (int index = 1; index <= 10; index++) {
            compaction.add(TermIndex.valueOf(1, index), size, index != 6);
        }

        assertThat(compaction.takeCut(() -> 3)).contains(TermIndex.valueOf(1, 2));
        assertThat(compaction.takeCut(() -> Long.MAX_VALUE)).contains(TermIndex.valueOf(1, 5));
        assertThat(compaction.takeCut(() -> 0)).isEmpty();
        compaction.add(TermIndex.valueOf(1, 11), (int) LogCompaction.MAX_KEPT_BYTES, true);
        assertThat(compaction.takeCut(() -> 0)).contains(TermIndex.valueOf(1, 10));
    }
}
