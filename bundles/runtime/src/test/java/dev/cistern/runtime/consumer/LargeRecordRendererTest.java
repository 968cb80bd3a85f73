package dev.cistern.runtime.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LargeRecordRendererTest {
    private static final LargeRecordRenderer.Key KEY = new LargeRecordRenderer.Key("log", "json", 7);

    private final LargeRecordRenderer large = new LargeRecordRenderer(10, 1000);

    @Test
    void piecesEndBetweenCharacters() {
        String line = "x" + "é€😀".repeat(100_000) + "\n";
        RecordSpool spool = large.acquire(KEY, () -> new ByteWriter().putUtf8(line));
        List<String> pieces = new ArrayList<>();
        for (int at = 0; at < spool.size(); ) {
            ByteWriter piece = new ByteWriter();
            at = spool.copy(at, piece);
            pieces.add(piece.toString());
        }
        large.release(spool);
        assertThat(pieces).hasSizeGreaterThan(10);
        assertThat(String.join("", pieces)).isEqualTo(line);
    }

    @Test
    void aFileIsSharedAndCountsUntilItsLastStreamLeaves() throws InterruptedException {
        assertThat(large.tryLock(Duration.ZERO)).isTrue();
        assertThat(large.tryLock(Duration.ZERO)).isFalse();
        RecordSpool first = large.acquire(KEY, () -> new ByteWriter().put(new byte[1000]));
        RecordSpool second = large.acquire(KEY, ByteWriter::new);
        large.unlock();
        assertThat(second).isSameAs(first);

        large.release(first);
        assertThat(large.tryLock(Duration.ZERO)).isFalse();
        assertThat(second.copy(0, new ByteWriter())).isEqualTo(1000);
        large.release(second);
        assertThat(large.tryLock(Duration.ZERO)).isTrue();
    }
}
