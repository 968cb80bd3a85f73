package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.function.BiConsumer;

/**
 * A consumer that follows the end of a log on its own thread, and records each row's arrival time until the stream
 * ends.
 */
final class TailConsumer {
    private static final String KEY = "\"key\":{\"id\":";

    private TailConsumer() {}

    static SteadyLoad.Arrivals of(StoreClient store) {
        InputStream body = Await.unchecked(() -> PlainHttp.records(store, "follow=true"));
        return of(body, (line, arrivals) -> {
            if (line.contains(KEY)) {
                arrivals.add(Integer.parseInt(Replay.between(line, KEY, '}')), SteadyLoad.nowMicros());
            }
        });
    }

    static SteadyLoad.Arrivals of(InputStream stream, BiConsumer<String, SteadyLoad.Arrivals> parser) {
        SteadyLoad.Arrivals arrivals = new SteadyLoad.Arrivals();
        new Thread(() -> {
                    try (BufferedReader lines = new BufferedReader(new InputStreamReader(stream, ISO_8859_1))) {
                        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                            parser.accept(line, arrivals);
                        }
                    } catch (IOException engineHasEnded) {
                        // The engine was stopped. If that happens too early, the wait for a missing row fails the run.
                    }
                })
                .start();
        return arrivals;
    }
}
