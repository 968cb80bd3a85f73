package dev.cistern.itests.oceanbase;

import dev.cistern.itests.contract.ReaderContract;
import dev.cistern.itests.harness.Database;
import org.junit.jupiter.api.Tag;

/**
 * Tagged slow because this reader shares nearly all its code with the MySQL reader, whose contract runs in the quick
 * suite.
 */
@Tag("slow")
class BinlogServiceContractIT extends ReaderContract {
    @Override
    protected Database source() {
        return BinlogService.shared();
    }
}
