package dev.cistern.transactions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.common.memory.MemoryBudget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Applies random interleaved operations to the manager and to a model of plain lists, and compares the two. */
class ModelPropertyTest {
    private record Change(int sequence, long subtransaction, byte key, String text) {}

    private static final class Model {
        final Transaction real;
        final List<Change> changes = new ArrayList<>();
        final Map<String, Integer> savepoints = new HashMap<>();
        int start;
        boolean prepared;

        Model(Transaction real, int start) {
            this.real = real;
            this.start = start;
        }
    }

    private final List<Model> open = new ArrayList<>();

    @Provide
    Arbitrary<Long> budgets() {
        return Arbitraries.of(0L, 2_000L, 20_000L, 1L << 30);
    }

    @Property(seed = "1", tries = 400)
    void agreesWithTheModel(@ForAll long seed, @ForAll("budgets") long limit) throws IOException {
        Random random = new Random(seed);
        MemoryBudget budget = new MemoryBudget(limit);
        Path spill = Files.createTempFile("spill", "");
        open.clear();
        try (TransactionManager manager = new SpillingTransactionEngine(budget).open(spill)) {
            for (int step = 0; step < 600; step++) {
                if (open.isEmpty() || random.nextInt(40) == 0) {
                    open.add(new Model(manager.begin("t" + step, Position.of(new byte[0], "at " + step)), step));
                } else {
                    act(open.get(random.nextInt(open.size())), step, random);
                }
                open.sort(Comparator.comparingInt(model -> model.start));
                assertThat(manager.list().stream()
                                .map(listed ->
                                        List.of(listed.id(), listed.start(), listed.prepared(), listed.changes())))
                        .isEqualTo(open.stream()
                                .map(model -> List.of(model.real.id(), "at " + model.start, model.prepared, (long)
                                        model.changes.size()))
                                .toList());
                assertThat(manager.oldestStart().map(Position::text))
                        .isEqualTo(open.stream().findFirst().map(model -> "at " + model.start));
                assertThat(budget.usedBytes())
                        .as("within the budget, give or take the chunk in use")
                        .isLessThan(limit + 4000);
            }
            List.copyOf(open).forEach(this::commit);
            assertThat(budget.usedBytes()).isZero();
            assertThat(spill).doesNotExist();
        }
    }

    private void act(Model model, int step, Random random) {
        Transaction real = model.real;
        String savepoint = "s" + random.nextInt(3);
        byte key = (byte) random.nextInt(12);
        long subtransaction = step / 30 + random.nextInt(2);
        switch (random.nextInt(60)) {
            case 0 -> commit(model);
            case 1 -> {
                if (random.nextBoolean()) {
                    real.rollback();
                    open.remove(model);
                } else {
                    real.prepare();
                    model.prepared = true;
                }
            }
            case 2, 3, 4 -> {
                real.savepoint(savepoint);
                model.savepoints.put(savepoint, step);
            }
            case 5, 6 -> {
                Integer mark = model.savepoints.get(savepoint);
                assertThat(real.rollbackTo(savepoint)).isEqualTo(mark != null);
                model.changes.removeIf(change -> mark != null && change.sequence > mark);
                model.savepoints.values().removeIf(other -> mark != null && other > mark);
            }
            case 7, 8, 9, 10, 11, 12 -> {
                Optional<Change> newest = model.changes.stream()
                        .filter(change -> change.key == key)
                        .reduce((older, newer) -> newer);
                assertThat(real.cancelNewest(offered -> offered.u8() == key)).isEqualTo(newest.isPresent());
                newest.ifPresent(model.changes::remove);
            }
            case 13 -> {
                real.dropSubtransaction(subtransaction);
                model.changes.removeIf(change -> change.subtransaction == subtransaction);
            }
            case 14 -> merge(model, open.get(random.nextInt(open.size())));
            default -> {
                String text = step + "x".repeat(random.nextInt(random.nextInt(20) == 0 ? 2500 : 60));
                real.add(new ByteWriter().putUtf8(text), subtransaction, new byte[] {key});
                model.changes.add(new Change(step, subtransaction, key, text));
            }
        }
    }

    private void merge(Model parent, Model child) {
        if (parent != child) {
            parent.real.merge(child.real);
            parent.changes.addAll(child.changes);
            parent.changes.sort(Comparator.comparingInt(Change::sequence));
            parent.start = Math.min(parent.start, child.start);
            open.remove(child);
        }
    }

    private void commit(Model model) {
        List<String> survivors = new ArrayList<>();
        model.real.commit().drainTo((data, offset, length) -> survivors.add(new String(data, offset, length, UTF_8)));
        assertThat(survivors).isEqualTo(model.changes.stream().map(Change::text).toList());
        open.remove(model);
    }
}
