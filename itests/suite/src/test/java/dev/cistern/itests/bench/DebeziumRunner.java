package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.io.BufferedReader;
import java.io.File;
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

/** Debezium's embedded engine, tuned for throughput. A row counts once it is rendered as JSON; nothing is stored. */
final class DebeziumRunner {
    private final Path prepared = Workspace.scratch("bench-debezium-prepared");

    /** Leaves an offset and a schema history at the present end of the source's log, for every run to start from. */
    void storeOffset(Map<String, String> source) {
        Map<String, String> settings = new HashMap<>(source);
        // With nothing to capture, only a heartbeat makes it store an offset.
        settings.put("heartbeat.interval.ms", "200");
        Process process = launch(prepared, settings, 0);
        Await.value(
                "Debezium to store an offset past its schema snapshot; see " + prepared,
                () -> Files.readString(prepared.resolve("offsets"), ISO_8859_1),
                stored -> stored.contains("\"pos\"") && !stored.contains("snapshot"));
        Workspace.terminate(process);
    }

    Measurement drain(Map<String, String> source, Benchmark.Workload workload) {
        Path folder = Workspace.scratch("bench-debezium");
        for (String file : List.of("offsets", "history")) {
            if (Files.exists(prepared.resolve(file))) {
                Await.unchecked(() -> Files.copy(prepared.resolve(file), folder.resolve(file)));
            }
        }
        Process process = launch(folder, source, workload.rows());
        CompletableFuture.delayedExecutor(3, TimeUnit.MINUTES).execute(process::destroyForcibly);
        try (BufferedReader progress = process.inputReader()) {
            Measurement.Sample first = sample(process, progress, folder);
            Measurement.Sample last = sample(process, progress, folder);
            if (last.rows() != workload.rows()) {
                throw new IllegalStateException("Debezium gave " + last.rows() + " rows, not " + workload.rows());
            }
            return Measurement.between(first, last, process.toHandle());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Workspace.kill(process);
        }
    }

    private static Measurement.Sample sample(Process process, BufferedReader progress, Path folder) throws IOException {
        String rows = progress.readLine();
        if (rows == null) {
            throw new IllegalStateException("Debezium ended or stalled; see " + folder);
        }
        return Measurement.Sample.of(process.toHandle(), Long.parseLong(rows));
    }

    private static Process launch(Path folder, Map<String, String> source, long rows) {
        Path peer = Workspace.root().resolve("itests/debezium-peer/target");
        return Await.unchecked(() -> {
            Properties settings = new Properties();
            try (InputStream tuned = Files.newInputStream(Workspace.resource("bench/debezium.properties"));
                    OutputStream out = Files.newOutputStream(folder.resolve("engine.properties"))) {
                settings.load(tuned);
                settings.putAll(source);
                settings.store(out, null);
            }
            String classpath =
                    peer.resolve("classes") + File.pathSeparator + Files.readString(peer.resolve("classpath.txt"));
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            return Workspace.spawn(new ProcessBuilder(
                            java,
                            "-Xmx2g",
                            "-XX:+UseParallelGC",
                            "-cp",
                            classpath,
                            "dev.cistern.peer.DebeziumPeer",
                            "engine.properties",
                            String.valueOf(rows))
                    .directory(folder.toFile())
                    .redirectError(folder.resolve("engine.log").toFile()));
        });
    }
}
