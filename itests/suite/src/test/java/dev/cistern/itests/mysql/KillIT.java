package dev.cistern.itests.mysql;

import dev.cistern.itests.harness.FaultCheck;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After {@code kill -9} under load, replaying the log equals SELECT. */
class KillIT {
    @Test
    void killsUnderLoadLoseNothing() {
        kill(MySqlServer.withGtids().client(), 3, 1);
    }

    @ParameterizedTest(name = "GTIDs: {0}")
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void manyKillsUnderLoadLoseNothing(boolean gtids) {
        kill((gtids ? MySqlServer.withGtids() : MySqlServer.plain()).client(), 12, 2);
    }

    private static void kill(MySql source, int rounds, long seed) {
        source.recreate("killed");
        try (Installation cistern = new Installation("cistern-killed", Map.of("JAVA_MAX_MEM", "256M")).start()) {
            Map<String, String> settings = source.storeSettings("killed");
            // Small segments put rolls and rewrites in the line of fire.
            settings.put("segment.size", "1MB");
            StoreClient store = cistern.api().store("killed").create(settings);
            FaultCheck.run(store, source, "killed", rounds, seed, () -> {
                cistern.kill();
                cistern.start();
            });
        }
    }
}
