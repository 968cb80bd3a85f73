package dev.cistern.itests.oceanbase;

import dev.cistern.itests.history.StandIn;
import dev.cistern.itests.history.StandInContract;

class OceanBaseContractIT extends StandInContract {
    @Override
    protected StandIn standIn(long seed) {
        return new OceanBaseStandIn(seed);
    }

    @Override
    protected String reader() {
        return "oceanbase";
    }
}
