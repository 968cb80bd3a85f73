package dev.cistern.itests.copies;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Stops a new copy at many moments of its request for the existing rows. */
@Tag("slow")
class InterruptedLoadIT {
    private final MySql mysql = MySqlServer.plain().client();
    private final Installation cistern = Installation.shared().withSink("jdbc");

    @Test
    void theCopyIsLoadedWheneverItWasStopped() {
        for (int millis = 0; millis < 64; millis += 4) {
            mysql.recreate("loaded");
            mysql.recreate("loaded_copy");
            mysql.execute("CREATE TABLE loaded.t (id INT PRIMARY KEY)", "INSERT INTO loaded.t VALUES (1), (2)");
            try (StoreClient store = cistern.api().store("loaded").create(mysql.storeSettings("loaded"));
                    SinkClient sink = cistern.api().sink("loaded")) {
                Map<String, String> settings = CopyTarget.settings(mysql, "loaded_copy", mysql.port());
                settings.put("store", "loaded");
                sink.send("PUT", "", settings).ok();
                Await.pause(Duration.ofMillis(millis));
                sink.send("POST", "/stop", null).ok();
                sink.send("POST", "/start", null).ok();
                Await.until(
                        "the rows",
                        () -> mysql.query("SELECT id FROM loaded_copy.t").size() == 2);
                store.awaitSnapshot("DONE");
            }
        }
    }
}
