package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.Workspace;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Debezium's embedded engine, tuned for throughput. A row counts once it is rendered as JSON; nothing is stored. */
final class DebeziumRunner {
    private final Path prepared = Workspace.scratch("bench-debezium-prepared");
    private final Properties settings = new Properties();

    /** Leaves an offset and a schema history at the present end of the source's log. */
    DebeziumRunner(MySql source) {
        Await.unchecked(() -> {
            try (InputStream tuned = Files.newInputStream(Workspace.resource("bench/debezium-mysql.properties"))) {
                settings.load(tuned);
                return settings;
            }
        });
        settings.putAll(Map.of("database.port", String.valueOf(source.port()), "database.user", "root"));
        // With nothing to capture, only a heartbeat makes it store an offset.
        settings.put("heartbeat.interval.ms", "200");
        Process process = launch(prepared, 0);
        Await.value(
                "Debezium to store an offset past its schema snapshot; see " + prepared,
                () -> Files.readString(prepared.resolve("offsets"), ISO_8859_1),
                stored -> stored.contains("\"pos\"") && !stored.contains("snapshot"));
        Workspace.terminate(process);
        settings.remove("heartbeat.interval.ms");
    }

    Measurement drain(Benchmark.Workload workload) {
        Path folder = Workspace.scratch("bench-debezium");
        for (String file : List.of("offsets", "history")) {
            Await.unchecked(() -> Files.copy(prepared.resolve(file), folder.resolve(file)));
        }
        Process process = launch(folder, workload.rows());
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

    private Process launch(Path folder, long rows) {
        Path peer = Workspace.root().resolve("itests/debezium-peer/target");
        return Await.unchecked(() -> {
            try (OutputStream out = Files.newOutputStream(folder.resolve("engine.properties"))) {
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
