package dev.cistern.itests.oceanbase;

import dev.cistern.itests.history.StandIn;
import dev.cistern.itests.history.StandInContract;
import java.util.List;

class OceanBaseContractIT extends StandInContract {
    @Override
    protected StandIn standIn(long seed) {
        return new OceanBaseStandIn(seed);
    }

    @Override
    protected String reader() {
        return "oceanbase";
    }

    /** A commit's position is its time, which two transactions can share. */
    @Override
    protected List<String> uniqueCommitFields() {
        return List.of("tx");
    }
}
