package dev.cistern.itests.db2;

import dev.cistern.itests.history.RandomHistory;
import dev.cistern.itests.history.StandIn;
import dev.cistern.itests.history.StandInContract;

class Db2ContractIT extends StandInContract {
    @Override
    protected StandIn standIn(long seed) {
        return new Db2StandIn(seed);
    }

    @Override
    protected String reader() {
        return "db2";
    }

    /** A row written between two DROP COLUMN statements has a layout that neither Db2's log nor its catalogue shows. */
    @Override
    protected RandomHistory.ColumnChanges supportedColumnChanges() {
        return RandomHistory.ColumnChanges.ADD_ONLY;
    }
}
