package dev.cistern.itests.oracle;

import dev.cistern.itests.history.StandIn;
import dev.cistern.itests.history.StandInContract;

class OracleContractIT extends StandInContract {
    /** An even seed gives a RAC cluster with two redo threads. */
    @Override
    protected StandIn standIn(long seed) {
        return new OracleStandIn(seed, seed % 2 == 0 ? 2 : 1, 150);
    }

    @Override
    protected String reader() {
        return "oracle";
    }
}
