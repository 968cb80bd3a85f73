package dev.cistern.itests.oceanbase;

import dev.cistern.itests.history.StandIn;
import org.junit.jupiter.api.Tag;

/** Tagged slow because this mode shares all but its transport with the proxy's, whose contract runs in the quick suite. */
@Tag("slow")
class LibraryContractIT extends OceanBaseContractIT {
    @Override
    protected StandIn standIn(long seed) {
        OceanBaseStandIn tenant = new OceanBaseStandIn(seed);
        tenant.throughLibrary = true;
        return tenant;
    }
}
