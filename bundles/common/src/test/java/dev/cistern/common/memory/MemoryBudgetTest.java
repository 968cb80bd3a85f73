package dev.cistern.common.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(1 << 20);

    @Test
    void oneAccountPutsTheOthersOverBudgetUntilItCloses() {
        MemoryBudget.Account large = budget.open();
        MemoryBudget.Account other = budget.open();
        MemoryBudget.Account tiny = budget.open();
        large.add(1 << 20);
        other.add(10_000);
        tiny.add(100);
        assertThat(List.of(large.isOver(), other.isOver(), tiny.isOver())).containsExactly(true, true, false);
        large.close();
        assertThat(other.isOver()).isFalse();
        assertThat(budget.usedBytes()).isEqualTo(10_100);
    }

    @Test
    void aSpillableAccountIsOverBudgetFirst() {
        MemoryBudget.Account spillable = budget.openSpillable();
        MemoryBudget.Account waiting = budget.open();
        spillable.add(300_000);
        waiting.add(300_000);
        assertThat(List.of(spillable.isOver(), waiting.isOver())).containsExactly(true, false);
    }
}
