package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs Debezium's embedded engine for a benchmark. A row counts as captured once it is rendered as JSON; nothing is
 * stored.
 */
final class DebeziumRunner {
    /** With several threads, Debezium reads a table in as many ranges. */
    static final List<Integer> SNAPSHOT_THREADS = List.of(1, 4);

    private final Path prepared = Workspace.scratch("bench-debezium-prepared");
    private final boolean tuned;

    private DebeziumRunner(boolean tuned) {
        this.tuned = tuned;
    }

    static DebeziumRunner untuned() {
        return new DebeziumRunner(false);
    }

    /** Adds the settings of {@code debezium-tuned.properties}. */
    static DebeziumRunner tuned() {
        return new DebeziumRunner(true);
    }

    /** Stores an offset and a schema history at the current end of the source's log, from which every run starts. */
    void storeOffset(Map<String, String> source) {
        Map<String, String> settings = new HashMap<>(source);
        // While there are no changes, Debezium stores an offset only when it emits a heartbeat.
        settings.put("heartbeat.interval.ms", "200");
        Process process = launch(prepared, settings, 0);
        Await.value(
                "Debezium to store an offset past its schema snapshot; see " + prepared,
                () -> Files.readString(prepared.resolve("offsets"), ISO_8859_1),
                stored -> stored.contains("\"pos\"") && !stored.contains("snapshot"));
        Workspace.terminate(process);
    }

    /** Measures the capture of a backlog, and checks the output against the digest from {@link Replay}. */
    DrainResult drain(Map<String, String> source, long rows, long digest) {
        Path folder = Workspace.scratch("bench-debezium");
        for (String file : List.of("offsets", "history")) {
            if (Files.exists(prepared.resolve(file))) {
                Await.unchecked(() -> Files.copy(prepared.resolve(file), folder.resolve(file)));
            }
        }
        return measure(folder, source, rows, digest);
    }

    /** Measures Debezium's initial snapshot, and checks that it has the same keys. */
    DrainResult snapshot(Map<String, String> source, int threads, long rows, long digest) {
        Map<String, String> settings = new HashMap<>(source);
        settings.putAll(Map.of("snapshot.mode", "initial", "snapshot.max.threads", String.valueOf(threads)));
        return measure(Workspace.scratch("bench-debezium"), settings, rows, digest);
    }

    /** Starts the engine at the end of the source's log. The process prints one line per row. */
    Process follow(Map<String, String> source) {
        return launch(prepared, source, 0);
    }

    private DrainResult measure(Path folder, Map<String, String> source, long rows, long digest) {
        Process process = launch(folder, source, rows);
        CompletableFuture.delayedExecutor(10, TimeUnit.MINUTES).execute(process::destroyForcibly);
        try (BufferedReader progress = process.inputReader()) {
            String first = progress.readLine();
            Replay.require(first != null, "Debezium ended or stalled; see", folder);
            ResourceUsage start = ResourceUsage.of(process.toHandle());
            String last = progress.readLine();
            Replay.require((rows + " " + digest).equals(last), "Debezium gave other changes than Cistern", last);
            return DrainResult.of(
                    rows - Long.parseLong(first.split(" ")[0]),
                    ResourceUsage.of(process.toHandle()).since(start));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Workspace.kill(process);
        }
    }

    private Process launch(Path folder, Map<String, String> source, long rows) {
        return Await.unchecked(() -> {
            Properties settings = new Properties();
            try (InputStream base = Files.newInputStream(Workspace.resource("bench/debezium.properties"));
                    InputStream tuning = Files.newInputStream(Workspace.resource("bench/debezium-tuned.properties"));
                    OutputStream out = Files.newOutputStream(folder.resolve("engine.properties"))) {
                settings.load(base);
                if (tuned) {
                    settings.load(tuning);
                }
                settings.putAll(source);
                settings.store(out, null);
            }
            return Workspace.spawn(Workspace.peer(
                            "debezium",
                            "-Xmx2g",
                            "-XX:+UseParallelGC",
                            "dev.cistern.peer.DebeziumPeer",
                            "engine.properties",
                            String.valueOf(rows))
                    .directory(folder.toFile())
                    .redirectError(folder.resolve("engine.log").toFile()));
        });
    }
}
