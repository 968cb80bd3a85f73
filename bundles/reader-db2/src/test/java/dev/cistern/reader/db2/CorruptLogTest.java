package dev.cistern.reader.db2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.reader.db2.decode.RowImage;
import dev.cistern.reader.db2.log.Db2Change;
import dev.cistern.reader.db2.log.Db2LogRecord;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.transaction.Db2TransactionAssembler;
import dev.cistern.reader.db2.transaction.SplitChangeJoiner;
import dev.cistern.support.capture.Veil;
import dev.cistern.transactions.SpillingTransactionEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Reads a buffer that holds a log record of each layout, first intact and then with seeded random corruption. */
class CorruptLogTest {
    private static final Db2Table TABLE = SampleRows.table(List.of(
            new Db2Column("ID", "DECIMAL", 3, 0, false, 0), new Db2Column("NAME", "VARCHAR", 9, 0, true, 1208)));
    private static final String IDS = "02000400";
    private static final String POINTER = "42000c000000000000000000";

    private final ByteWriter buffer = new ByteWriter();
    private int count;

    @TempDir
    private Path folder;

    @BeforeEach
    void fill() {
        add(
                0x4E,
                1,
                "01a7" + IDS + "00000300" + "00".repeat(10) + rid(1) + image("00", 1) + rid(2) + image("00", 2) + rid(3)
                        + image("00", 3));
        add(0x43, 1, "01a8" + IDS + "00000200" + "00".repeat(10) + rid(2) + rid(3));
        add(0x4E, 2, row("a2", "0000", 9) + image("c4", 5));
        add(0x46, 1, "000000000002");
        add(0x4E, 1, row("a3", "0000", 1) + image("00", 1) + row("a3", "0000", 1) + POINTER);
        add(0x4E, 1, row("a1", "0080", 4) + image("00", 6));
        add(0x4E, 1, row("a5", "0080", 5) + "00".repeat(6) + image("00", 7));
        add(0x4E, 3, row("a2", "0000", 6) + image("00", 8));
        add(0x4E, 3, "0b04" + IDS + "00".repeat(8) + "0100" + "00000000" + "01000000" + "01000100" + "4142");
        add(0x4E, 3, "040b" + IDS + IDS + "0000");
        add(0x41, 3, "0000");
        add(0x7C, 1, "");
        add(0x51, 1, "");
    }

    @Test
    void anIntactBufferYieldsItsChanges() {
        assertThat(read(buffer.toByteArray()))
                .containsExactly("INSERT [1, a]", "UPDATE [1, a] [5, a]", "UPDATE [6, a] [7, a]");
    }

    @Test
    @Timeout(60)
    void corruptionCausesAClearErrorOrNone() {
        Random random = new Random(1);
        int rejected = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] damaged = Arrays.copyOf(buffer.array(), buffer.size() - (round % 10 == 0 ? random.nextInt(200) : 0));
            for (int corruptBytes = 1 + random.nextInt(3); corruptBytes > 0; corruptBytes--) {
                damaged[random.nextInt(damaged.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(3) - 1);
            }
            try {
                read(damaged);
            } catch (CisternException e) {
                assertThat(e.getMessage()).doesNotContain("Unexpected", "Exception");
                rejected++;
            }
        }
        assertThat(rejected).isGreaterThan(5000);
    }

    private List<String> read(byte[] bytes) {
        List<String> changes = new ArrayList<>();
        SplitChangeJoiner joiner = new SplitChangeJoiner();
        try (TransactionManager manager = new SpillingTransactionEngine().open(folder.resolve("spill"))) {
            Db2TransactionAssembler assembler = new Db2TransactionAssembler(
                    manager, new Veil(new Settings(Map.of())), table -> true, lri -> Position.of(new byte[0], ""));
            for (Db2LogRecord logRecord : Db2LogRecord.split(new ByteReader(bytes), count)) {
                assembler
                        .accept(logRecord)
                        .ifPresent(transaction -> transaction
                                .commit()
                                .drainTo((data, offset, length) -> Optional.of(
                                                Db2Change.read(new ByteReader(data, offset, length)))
                                        .filter(change -> change.kind().changesRow())
                                        .flatMap(joiner::accept)
                                        .ifPresent(change -> changes.add(
                                                change.kind() + format(change.before()) + format(change.after())))));
            }
        }
        joiner.requireComplete();
        return changes;
    }

    private static String format(ByteReader image) {
        return image.hasRemaining() ? " " + SampleRows.format(TABLE, new RowImage(image)) : "";
    }

    private void add(int type, int transaction, String body) {
        int header = type == 0x43 ? 64 : 40;
        buffer.putLittleEndian(1, 8)
                .putLittleEndian(1, 8)
                .putLittleEndian(++count, 8)
                .put(new byte[32]);
        buffer.putLittleEndian(header + body.length() / 2, 4)
                .putLittleEndian(type, 2)
                .putLittleEndian(2, 2)
                .put(new byte[29])
                .put(transaction);
        buffer.put(new byte[header - 38]).put(HexFormat.of().parseHex(body));
    }

    private static String row(String function, String flags, int rid) {
        return "01" + function + IDS + flags + "00000000" + rid(rid);
    }

    private static String rid(int rid) {
        return "0" + rid + "00".repeat(7);
    }

    private static String image(String outerType, int id) {
        return outerType + "00100001000700" + "00" + id + "c" + "0700010000" + "61";
    }
}
