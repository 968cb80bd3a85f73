package dev.cistern.transactions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.Finisher;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionEngine;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.common.files.Folders;
import dev.cistern.common.memory.MemoryBudget;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillingTest {
    private static final int LIMIT = 1 << 20;
    private static final Position START = Position.of(new byte[0], "start");
    private static final ByteWriter KILOBYTE = new ByteWriter().put(new byte[1000]);

    private final MemoryBudget budget = new MemoryBudget(LIMIT);
    private final TransactionEngine engine = new SpillingTransactionEngine(budget);

    @TempDir
    Path folder;

    @Test
    void tenThousandOpenTransactionsShareTheBudgetAndOneFile() throws IOException {
        try (TransactionManager manager = engine.open(folder.resolve("spill"))) {
            List<Transaction> open = IntStream.range(0, 10_000)
                    .mapToObj(i -> manager.begin("t" + i, START))
                    .toList();
            for (int round = 0; round < 3; round++) {
                open.forEach(transaction -> transaction.add(KILOBYTE));
            }
            assertThat(budget.usedBytes()).isLessThanOrEqualTo(LIMIT);
            assertThat(Folders.listNames(folder)).containsExactly("spill");
            assertThat(open).allMatch(transaction -> count(transaction.commit()) == 3);
        }
    }

    @Test
    void managersShareTheBudgetAndSmallWorkStaysInMemory() throws IOException {
        try (TransactionManager large = engine.open(folder.resolve("large"));
                TransactionManager small = engine.open(folder.resolve("small"))) {
            fill(large.begin("a", START), 3000);
            Transaction other = small.begin("b", START);
            fill(other, 2);
            assertThat(Folders.listNames(folder)).containsExactly("large");
            fill(other, 500);
            assertThat(folder.resolve("small")).exists();
            assertThat(budget.usedBytes()).isLessThan(LIMIT * 11L / 10);
        }
        assertThat(budget.usedBytes()).isZero();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void undoingEverythingNewestFirstTestsEachKeyOnce() {
        try (TransactionManager manager = engine.open(folder.resolve("spill"))) {
            Transaction transaction = manager.begin("t", START);
            fill(transaction, 5000);
            AtomicInteger offered = new AtomicInteger();
            for (int i = 0; i < 5000; i++) {
                transaction.cancelNewest(key -> offered.incrementAndGet() > 0);
            }
            assertThat(offered).hasValue(5000);
            assertThat(count(transaction.commit())).isZero();
        }
    }

    @Test
    void aDamagedSpillFileIsNeverServed() throws IOException {
        try (TransactionManager manager = engine.open(folder.resolve("spill"))) {
            Transaction transaction = manager.begin("t", START);
            fill(transaction, 3000);
            try (RandomAccessFile file =
                    new RandomAccessFile(folder.resolve("spill").toFile(), "rw")) {
                file.seek(500);
                file.write(1);
            }
            assertThatThrownBy(() -> count(transaction.commit()))
                    .hasMessageContainingAll("wrong checksum", "read again");
        }
    }

    @Test
    void aFinisherSeesOnlySurvivorsAndMayJoinThem() {
        try (TransactionManager manager = engine.open(folder.resolve("spill"))) {
            Transaction transaction = manager.begin("t", START);
            Stream.of("a", "b", "c")
                    .forEach(text -> transaction.add(new ByteWriter().putUtf8(text), 0, text.getBytes(UTF_8)));
            transaction.cancelNewest(key -> key.u8() == 'b');
            ByteWriter joined = new ByteWriter();
            List<String> records = new ArrayList<>();
            transaction
                    .commit(new Finisher() {
                        @Override
                        public void accept(byte[] data, int offset, int length, ChangeSink out) {
                            joined.put(data, offset, length);
                        }

                        @Override
                        public void finish(ChangeSink out) {
                            out.accept(joined);
                        }
                    })
                    .drainTo((data, offset, length) -> records.add(new String(data, offset, length, UTF_8)));
            assertThat(records).containsExactly("ac");
            assertThat(manager.find("t")).isEmpty();
            assertThatThrownBy(() -> transaction.add(KILOBYTE)).hasMessageContaining("has ended");
        }
    }

    private static void fill(Transaction transaction, int changes) {
        IntStream.range(0, changes).forEach(i -> transaction.add(KILOBYTE));
    }

    private static int count(ChangeSource changes) {
        AtomicInteger count = new AtomicInteger();
        changes.drainTo((data, offset, length) -> count.incrementAndGet());
        return count.get();
    }
}
