package dev.cistern.runtime.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ChunkSplitterTest {
    private static final long NO_LIMIT = Long.MAX_VALUE;

    @Test
    void eachChunkHasThePositionAfterItsLastRow() {
        assertThat(split(7, 3, NO_LIMIT, true)).containsExactly("0-3 at 3", "3-6 at 6", "6-7 at 7");
    }

    @Test
    void aChunkEndsWithTheRowThatReachesItsSize() {
        assertThat(split(5, NO_LIMIT, 2, true)).containsExactly("0-2 at 2", "2-4 at 4", "4-5 at 5");
    }

    @Test
    void onlyAReadWithoutRowsHasAnEmptyChunk() {
        assertThat(split(6, 3, NO_LIMIT, true)).containsExactly("0-3 at 3", "3-6 at 6");
        assertThat(split(0, 3, NO_LIMIT, true)).containsExactly("0-0 at 0");
    }

    @Test
    void aScanThatOffersNoPositionsGivesOneChunk() {
        assertThat(split(7, 3, NO_LIMIT, false)).containsExactly("0-7 at 7");
    }

    /** Each row takes one byte, and its position is its number. */
    private static List<String> split(int rows, long maxRows, long maxBytes, boolean offersPositions) {
        ChunkSplitter splitter = new ChunkSplitter(new SnapshotChunk(NO_LIMIT), maxRows, maxBytes);
        for (int row = 1; row <= rows; row++) {
            byte[] position = {(byte) row};
            splitter.nextRow().sqlNull();
            if (offersPositions) {
                splitter.endRow(() -> position);
            }
        }
        assertThat(splitter.firstRowNanos().isPresent()).isEqualTo(offersPositions && rows > 0);
        return splitter.finish(new byte[] {(byte) rows}).stream()
                .map(range -> range.from() + "-" + range.to() + " at " + range.position()[0])
                .toList();
    }
}
