package dev.cistern.storage.mvstore.segment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredBlockTest {
    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();

    @Property(seed = "1", tries = 200)
    void aBlockReadsBackAndAFlippedBitIsNoticed(@ForAll long seed, @ForAll boolean compress) {
        Random random = new Random(seed);
        byte[] record = bytes(random, random.nextInt(1 << random.nextInt(18)), 1 + random.nextInt(256));
        byte[] stored = encoder.encode(blockOf(record), compress).bytes();
        Block read = StoredBlock.decode(7, stored, Map.of());
        assertThat(List.of(read.nextOffset(), read.latestTimeMicros())).containsExactly(8L, -5L);
        assertThat(read.context().utf8(5)).isEqualTo("begin");
        assertThat(Arrays.equals(read.records().sized(), record)).isTrue();

        stored[random.nextInt(stored.length)] ^= (byte) (1 << random.nextInt(8));
        assertThatThrownBy(() -> StoredBlock.decode(7, stored, Map.of())).hasMessageContaining("wrong checksum");
    }

    @ParameterizedTest
    @CsvSource({
        "60000, 16, true, 1",
        "60000, 16, false, 0",
        "60000, 256, true, 0",
        "500, 1, true, 0",
        "2000000, 1, true, 0"
    })
    void aBlockIsCompressedOnlyIfThatSavesSpace(int length, int alphabet, boolean compress, byte codec) {
        StoredBlock stored = encoder.encode(blockOf(bytes(new Random(1), length, alphabet)), compress);
        assertThat(stored.bytes()[0]).isEqualTo(codec);
        assertThat(stored.sizeBytes() < length).isEqualTo(codec == 1);
    }

    private static Block blockOf(byte[] record) {
        BlockBuilder builder = new BlockBuilder();
        builder.start(7, -5, new ByteReader("begin".getBytes(UTF_8)));
        builder.add(record, 0, record.length);
        return builder.build();
    }

    private static byte[] bytes(Random random, int length, int alphabet) {
        ByteWriter bytes = new ByteWriter();
        random.ints(length, 0, alphabet).forEach(bytes::put);
        return bytes.toByteArray();
    }
}
