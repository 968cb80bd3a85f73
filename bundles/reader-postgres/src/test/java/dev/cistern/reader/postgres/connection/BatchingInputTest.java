package dev.cistern.reader.postgres.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BatchingInputTest {
    private static final long MILLISECOND = 1_000_000;

    private final List<Long> pauses = new ArrayList<>();
    private long nowNanos;

    @Property(seed = "1", tries = 50)
    void everyByteArrivesOnceForAnyReadSizes(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] sent = new byte[random.nextInt(600_000)];
        random.nextBytes(sent);
        InputStream in = batching(sent, 1 + random.nextInt(300_000), 0);
        ByteArrayOutputStream read = new ByteArrayOutputStream();
        for (int first = in.read(); first >= 0; first = in.read()) {
            read.write(first);
            read.write(in.readNBytes(random.nextInt(20_000)));
        }
        assertThat(Arrays.equals(read.toByteArray(), sent)).isTrue();
    }

    @Test
    void aThousandTransactionsASecondAreNeverDelayed() throws IOException {
        batching(new byte[3_000_000], 1000, MILLISECOND).readAllBytes();
        assertThat(pauses).isEmpty();
    }

    @Test
    void aFloodOfSmallPacketsIsBatchedForUpTo40Milliseconds() throws IOException {
        batching(new byte[12_000_000], 10_000, 0).readAllBytes();
        assertThat(pauses).isSorted().endsWith(40 * MILLISECOND).first().matches(first -> first < MILLISECOND);
    }

    @Test
    void thePauseFollowsTheRate() throws IOException {
        batching(new byte[20_000_000], 10_000, MILLISECOND).readAllBytes();
        assertThat(pauses.get(pauses.size() - 1)).as("at 10 MB a second").isBetween(5_900_000L, 6_100_000L);
    }

    @Test
    void largeReadsNeedNoPause() throws IOException {
        batching(new byte[3_000_000], 100_000, 0).readAllBytes();
        assertThat(pauses).isEmpty();
    }

    private InputStream batching(byte[] sent, int packetBytes, long nanosPerPacket) {
        InputStream server = new ByteArrayInputStream(sent) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                nowNanos += nanosPerPacket;
                return super.read(into, offset, Math.min(length, packetBytes));
            }
        };
        return new BatchingInput(server, () -> nowNanos, pauses::add);
    }
}
