package dev.cistern.storage.mvstore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that corruption is reported with the file's name, and that no corrupt record is served or skipped. */
class CorruptionTest {
    @TempDir
    Path folder;

    private List<Path> segments;
    private byte[] earlyManifest;

    @BeforeEach
    void closedLogOfSeveralSegments() throws IOException {
        try (TestLog test = new TestLog(folder, TestLog.SMALL_SEGMENTS)) {
            earlyManifest = Files.readAllBytes(folder.resolve("manifest"));
            test.appendEachSynced(3, 98);
            test.appendEachSynced(3, 1);
            test.log.putConsumerOffset("c", 1);
        }
        segments = TestLog.segmentsIn(folder);
    }

    @Test
    void aFlippedBitInARecord() throws IOException {
        byte[] bytes = Files.readAllBytes(segments.get(1));
        bytes[bytes.length / 2] ^= 1;
        Files.write(segments.get(1), bytes);
        assertRefused(segments.get(1), "wrong checksum");
    }

    @Test
    void aBitFlippedAnywhereIsHarmlessOrReported() throws IOException {
        Random random = new Random(1);
        int reported = 0;
        for (int round = 0; round < 300; round++) {
            Path file = segments.get(random.nextBoolean() ? 1 : segments.size() - 1);
            byte[] intact = Files.readAllBytes(file);
            byte[] damaged = intact.clone();
            int at = Stream.generate(() -> random.nextInt(intact.length))
                    .filter(i -> intact[i] != 0 && intact[i] != ' ')
                    .findFirst()
                    .orElseThrow();
            damaged[at] ^= (byte) (1 << random.nextInt(8));
            Files.write(file, damaged);
            try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
                test.verify();
                assertThat(test.last()).isEqualTo(6);
            } catch (CisternException e) {
                assertThat(e).hasMessageContaining("damaged");
                reported++;
            }
            Files.write(file, intact);
        }
        assertThat(reported).isGreaterThan(30);
    }

    @Test
    void aMissingSegment() throws IOException {
        Files.delete(segments.get(1));
        assertRefused(segments.get(1), "missing, with the records from offset 100");
    }

    @ParameterizedTest
    @CsvSource({"0, shorter than", "3, but had reached 309"})
    void aTruncatedSegment(int index, String cause) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(segments.get(index).toFile(), "rw")) {
            file.setLength(file.length() - 4096);
        }
        assertRefused(segments.get(index), cause);
    }

    @Test
    void aMissingManifestIsNotTakenForANewLog() throws IOException {
        Files.delete(folder.resolve("manifest"));
        assertRefused(folder.resolve("manifest"), "missing or older");
        assertThat(TestLog.segmentsIn(folder)).isEqualTo(segments);
    }

    @Test
    void aStaleManifestDeletesNoSegment() throws IOException {
        Files.write(folder.resolve("manifest"), earlyManifest);
        assertRefused(folder.resolve("manifest"), "missing or older");
        assertThat(TestLog.segmentsIn(folder)).isEqualTo(segments);
    }

    @ParameterizedTest
    @ValueSource(strings = {"manifest", "consumers"})
    void aSmallFileThatIsDamagedOrNewer(String name) throws IOException {
        byte[] bytes = Files.readAllBytes(folder.resolve(name));
        bytes[0] = 3;
        Files.write(folder.resolve(name), bytes);
        assertRefused(folder.resolve(name), "wrong checksum");

        markAsNewerFormat(folder.resolve(name));
        assertRefused(folder.resolve(name), "format version 3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSegmentDeletedOrTruncatedInUseRejectsCommits(boolean deleted) throws IOException {
        try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
            Path active = segments.get(segments.size() - 1);
            if (deleted) {
                Files.delete(active);
            } else {
                Files.write(active, new byte[1]);
            }

            assertThatThrownBy(() -> test.appendEachSynced(1, 1))
                    .hasMessageContainingAll(
                            active.toString(),
                            deleted ? "deleted or unmounted while in use" : "truncated while in use");
            assertThat(test.lastDurable).hasValue(0);
        }
    }

    @Test
    void aDamagedSegmentRaisesAWarningAndOthersAreStillRewritten(@TempDir Path sparse) throws IOException {
        try (TestLog test = new TestLog(sparse, TestLog.SMALL_SEGMENTS)) {
            test.appendEachSynced(30, 1);
            List<Path> before = TestLog.segmentsIn(sparse);
            Files.write(before.get(0), new byte[(int) Files.size(before.get(0))]);
            test.maintain();
            test.maintain();

            assertThat(test.log.status().warnings())
                    .anySatisfy(warning -> assertThat(warning).contains(before.get(0) + " is damaged", "cdc:repair"));
            assertThat(before.get(1)).doesNotExist();
        }
    }

    static void markAsNewerFormat(Path smallFile) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(smallFile)).put(0, (byte) 3);
        CRC32C crc = new CRC32C();
        crc.update(smallFile.getFileName().toString().getBytes(UTF_8));
        crc.update(bytes.array(), 0, bytes.limit() - 4);
        Files.write(
                smallFile, bytes.putInt(bytes.limit() - 4, (int) crc.getValue()).array());
    }

    private void assertRefused(Path file, String cause) {
        assertThatThrownBy(() -> {
                    try (TestLog test = new TestLog(folder, TestLog.DEFAULTS)) {
                        test.verify();
                    }
                })
                .isInstanceOf(CisternException.class)
                .hasMessageContainingAll(file.toString(), cause);
    }
}
