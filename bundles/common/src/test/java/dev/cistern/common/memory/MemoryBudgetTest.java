package dev.cistern.common.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(1 << 20);

    @Test
    void oneAccountPutsTheOthersOverBudgetUntilItCloses() {
        MemoryBudget.Account large = budget.openAccount();
        MemoryBudget.Account other = budget.openAccount();
        MemoryBudget.Account tiny = budget.openAccount();
        large.add(1 << 20);
        other.add(10_000);
        tiny.add(100);
        assertThat(List.of(large.isOverBudget(), other.isOverBudget(), tiny.isOverBudget()))
                .containsExactly(true, true, false);
        large.close();
        assertThat(other.isOverBudget()).isFalse();
        assertThat(budget.usedBytes()).isEqualTo(10_100);
    }

    @Test
    void aSpillableAccountIsOverBudgetFirst() {
        MemoryBudget.Account spillable = budget.openSpillableAccount();
        MemoryBudget.Account waiting = budget.openAccount();
        spillable.add(300_000);
        waiting.add(300_000);
        assertThat(List.of(spillable.isOverBudget(), waiting.isOverBudget())).containsExactly(true, false);
    }
}
