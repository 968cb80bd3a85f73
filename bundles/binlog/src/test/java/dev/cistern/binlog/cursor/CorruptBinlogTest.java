package dev.cistern.binlog.cursor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableSchema;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.event.PositionedException;
import dev.cistern.binlog.file.BinlogFiles;
import dev.cistern.binlog.file.FileEventSource;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.row.TableMapCache;
import dev.cistern.binlog.schema.LayoutResolver;
import dev.cistern.binlog.schema.LiveCatalogue;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.common.state.InMemoryReaderState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Corrupts binlogs from real servers with seeded changes. Reading must fail with the position, and never return a wrong
 * row.
 */
class CorruptBinlogTest {
    private static final int CHECKSUM_BYTES = 4;

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"mysql-8.4", "mysql-5.7", "mariadb-10.11"})
    void noChangedByteGetsPastTheChecksums(String server) throws IOException {
        byte[] intact = sample(server);
        List<String> all = new ArrayList<>();
        read(intact, all);
        assertThat(all).hasSize(6);
        Random random = new Random(1);
        // Skip the first event, whose checksum does not cover the in-use flag.
        for (int offset = eventOffsets(intact).get(1); offset < intact.length; offset++) {
            byte[] damaged = intact.clone();
            damaged[offset] ^= (byte) (1 + random.nextInt(255));
            List<String> rows = new ArrayList<>();
            assertThatThrownBy(() -> read(damaged, rows))
                    .as("byte " + offset)
                    .isInstanceOf(CisternException.class)
                    .hasMessageMatching("At sample:\\d+: .*");
            assertThat(rows).isEqualTo(all.subList(0, rows.size()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql-8.4", "mysql-5.7", "mariadb-10.11"})
    void aFileTruncatedInsideAnEventReportsThePosition(String server) throws IOException {
        byte[] intact = sample(server);
        NavigableSet<Integer> eventOffsets = new TreeSet<>(eventOffsets(intact));
        for (int length = 5; length < intact.length; length++) {
            byte[] truncated = Arrays.copyOf(intact, length);
            if (!eventOffsets.contains(length)) {
                assertThatThrownBy(() -> read(truncated, new ArrayList<>()))
                        .hasMessageStartingWith("At sample:" + eventOffsets.floor(length) + ":");
            }
        }
    }

    /**
     * Under a valid checksum a changed value may be another valid value, but reading must not hang, crash or exhaust
     * the heap.
     */
    @ParameterizedTest
    @ValueSource(strings = {"mysql-8.4", "mysql-5.7", "mariadb-10.11"})
    @Timeout(120)
    void garbageWithAValidChecksumIsRejectedOrRead(String server) throws IOException {
        byte[] intact = sample(server);
        List<Integer> eventOffsets = eventOffsets(intact);
        Random random = new Random(2);
        int refused = 0;
        for (int round = 0; round < 2000; round++) {
            int start = eventOffsets.get(random.nextInt(eventOffsets.size()));
            int covered = (int) Event.sizeAt(intact, start) - CHECKSUM_BYTES;
            byte[] damaged = intact.clone();
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                damaged[start + random.nextInt(covered)] =
                        (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(8) - 4);
            }
            CRC32 crc = new CRC32();
            crc.update(damaged, start, covered);
            ByteBuffer.wrap(damaged).order(ByteOrder.LITTLE_ENDIAN).putInt(start + covered, (int) crc.getValue());
            try {
                read(damaged, new ArrayList<>());
            } catch (CisternException e) {
                assertThat(e.getMessage()).matches("(?s)At sample:\\d+: .*|.* is encrypted.*");
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void positionsWorkBeyondFourGigabytesAndAMillionFiles() {
        byte[] xid = new ByteWriter()
                .putLittleEndian(0, 4)
                .put(16)
                .putLittleEndian(1, 4)
                .putLittleEndian(27, 4)
                .putLittleEndian(16, 4)
                .put(new byte[10])
                .toByteArray();
        Event event = EventParser.forFile().parse(xid, 0, xid.length);
        assertThat(new BinlogOffset("b.000001", (1L << 32) - 11).after(event).offset())
                .isEqualTo((1L << 32) + 16);
        assertThat(new BinlogOffset("b.1000000", 4)).isGreaterThan(new BinlogOffset("b.999999", 500));
    }

    @Test
    void aFailureGetsOnePositionWhateverItsText() {
        RuntimeException inner =
                PositionedException.wrap(new BinlogOffset("b.000002", 9), CorruptEventException.of("x"));
        assertThat(PositionedException.wrap(BinlogOffset.startOf("b.000001"), inner))
                .hasMessageStartingWith("At b.000002:9: A binlog");
        assertThat(PositionedException.wrap(
                        BinlogOffset.startOf("b.000001"), CisternException.fatal("At most 3", "Fix it")))
                .hasMessageStartingWith("At b.000001:4: At most 3");
    }

    private void read(byte[] content, List<String> rows) throws IOException {
        Path file = Files.write(folder.resolve("sample"), content);
        BinlogFiles files = new BinlogFiles(() -> List.of(file), missing -> fail(missing));
        SchemaHistory history = new SchemaHistory(new InMemoryReaderState(), false);
        LayoutResolver layouts = new LayoutResolver(history, files, LiveCatalogue.UNREACHABLE, "None");
        FileEventSource events = files.read(BinlogOffset.startOf("sample"));
        try (BinlogCursor cursor = new BinlogCursor(events)) {
            TableMapCache<RowDecoder> decoders = new TableMapCache<>(event -> {
                TableMap map = TableMap.of(event);
                TableLayout layout = layouts.resolve(map, cursor.eventStart());
                return new RowDecoder(map, layout, new TableSchema(1, layout.definition()), layouts.labelResolver(map));
            });
            cursor.advanceWhile(() -> {
                Event event = cursor.event();
                GtidPosition.previousGtidsOf(event);
                if (cursor.statement() != null) {
                    history.apply(cursor.statement().query(), cursor.statement().effect(), false);
                } else if (event.type() == EventType.TABLE_MAP) {
                    decoders.add(event);
                } else if (event.type().rowOp() != null) {
                    decoders.get(event)
                            .decode(
                                    event,
                                    0,
                                    new RecordWriter(),
                                    row -> rows.add(HexFormat.of().formatHex(row.toByteArray())));
                }
                return true;
            });
            if (events.endsInsideEvent()) {
                throw events.truncatedFileError();
            }
        }
    }

    private static List<Integer> eventOffsets(byte[] file) {
        return Stream.iterate(4, offset -> offset < file.length, offset -> offset + (int) Event.sizeAt(file, offset))
                .toList();
    }

    private static byte[] sample(String server) throws IOException {
        return Files.readAllBytes(Path.of("src/test/resources/binlogs", server + ".binlog"));
    }
}
