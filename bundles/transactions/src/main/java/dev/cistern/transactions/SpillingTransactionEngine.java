package dev.cistern.transactions;

import dev.cistern.api.transaction.TransactionEngine;
import dev.cistern.api.transaction.TransactionManager;
import java.nio.file.Path;
import org.osgi.service.component.annotations.Component;

/** Makes managers that share one memory budget: an eighth of the heap, and at most 64 MB. */
@Component
public final class SpillingTransactionEngine implements TransactionEngine {
    private final MemoryBudget budget;

    public SpillingTransactionEngine() {
        this(new MemoryBudget(Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 8)));
    }

    SpillingTransactionEngine(MemoryBudget budget) {
        this.budget = budget;
    }

    @Override
    public TransactionManager open(Path spillFile) {
        return new Manager(new ChunkPool(budget, new SpillFile(spillFile)));
    }
}
