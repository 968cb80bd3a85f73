package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Stopping one web bundle restarts the context that all share. It is a race, so it is run until it has been met. */
@Tag("slow")
class WebBundlesIT {
    private static final int CLIENTS = 24;
    private static final int MAX_ROUNDS = 30;
    private static final String BUNDLE = "dev.cistern.webconsole";

    @Test
    void theApiOutlivesOtherWebBundlesThatStopUnderRequests() {
        ExecutorService clients = Executors.newCachedThreadPool();
        try (Installation cistern = new Installation("cistern-web-bundles", Map.of()).start()) {
            Api anyone = cistern.api(null, null);
            for (int i = 0; i < CLIENTS; i++) {
                clients.execute(() -> askUntilShutdown(anyone, clients));
            }
            int round = 0;
            for (; round < MAX_ROUNDS && !cistern.read("data/log/karaf.log").contains("Revived"); round++) {
                // A further restart would mend the servlet, so each stop is checked.
                assertThat(cistern.shell("bundle:start " + BUNDLE + "\nbundle:stop " + BUNDLE))
                        .doesNotContain("Error");
                Await.value("the API", () -> anyone.send("GET", "/health", null).status(), status -> status == 200);
            }
            assertThat(cistern.read("data/log/karaf.log")).contains("Stopping Jetty context");
            System.out.println("Stopped a web bundle " + round + " times");
        } finally {
            clients.shutdown();
        }
    }

    private static void askUntilShutdown(Api api, ExecutorService clients) {
        while (!clients.isShutdown()) {
            try {
                api.send("GET", "/health", null);
            } catch (IllegalStateException connectionLost) {
                Await.pause(Duration.ofMillis(10));
            }
        }
    }
}
