package dev.cistern.transactions;

import dev.cistern.api.transaction.TransactionEngine;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.common.memory.MemoryBudget;
import java.nio.file.Path;
import org.osgi.service.component.annotations.Component;

/** Creates transaction managers that spill to disk once half of the shared memory budget is in use. */
@Component
public final class SpillingTransactionEngine implements TransactionEngine {
    private final MemoryBudget budget;

    public SpillingTransactionEngine() {
        this(MemoryBudget.SHARED);
    }

    SpillingTransactionEngine(MemoryBudget budget) {
        this.budget = budget;
    }

    @Override
    public TransactionManager open(Path spillFile) {
        return new SpillingTransactionManager(new ChunkPool(budget, new SpillFile(spillFile)));
    }
}
