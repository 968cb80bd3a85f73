package dev.cistern.itests.oracle;

import dev.cistern.itests.history.StandIn;
import dev.cistern.itests.history.StandInContract;

class OracleContractIT extends StandInContract {
    /** An even seed gives a RAC cluster with two redo threads, and every third seed a local user. */
    @Override
    protected StandIn standIn(long seed) {
        OracleStandIn oracle = new OracleStandIn(seed, seed % 2 == 0 ? 2 : 1, 150);
        return seed % 3 == 0 ? oracle.withLocalUser() : oracle;
    }

    @Override
    protected String reader() {
        return "oracle";
    }
}
