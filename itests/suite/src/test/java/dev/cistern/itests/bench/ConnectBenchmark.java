package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.ConnectWorker;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.WebhookReceiver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Measures Cistern's connector beside Debezium's, in the same Kafka Connect worker, and the webhook sink. */
final class ConnectBenchmark {
    private static final String HEADER =
            "Connector | Rows/s | Ratio to Debezium's | The worker's CPU s per million rows | The broker's | Cistern's";
    private static final String WEBHOOK = "Webhook's format | Rows/s | CPU s per million rows";
    private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";

    /** Both connectors get these, which are Debezium's tuning and large producer batches. */
    private static final Map<String, String> SHARED = Map.of(
            "key.converter",
            JSON,
            "value.converter",
            JSON,
            "key.converter.schemas.enable",
            "false",
            "value.converter.schemas.enable",
            "false",
            "header.converter",
            "org.apache.kafka.connect.storage.SimpleHeaderConverter",
            "tombstones.on.delete",
            "false",
            "producer.override.batch.size",
            "262144");

    private record Delivery(DrainResult worker, DrainResult broker, DrainResult cistern) {}

    private ConnectBenchmark() {}

    static void connectors(MarkdownReport report) {
        Workload workload = Workload.BULK;
        Runs<Delivery> own = new Runs<>();
        Runs<Delivery> peer = new Runs<>();
        try (MySqlSource source = new MySqlSource();
                KafkaBroker kafka = new KafkaBroker("bench-kafka", KafkaBroker.Jit.PEAK_SPEED);
                CisternRunner cistern =
                        new CisternRunner().prepare(source.client().storeSettings("bench"));
                ConnectWorker worker =
                        new ConnectWorker("bench-connect", kafka, false, "-Xmx2g", "-XX:+UseParallelGC")) {
            for (int run = 0; run < Benchmark.RUNS; run++) {
                prepareDebezium("debezium" + run, source, worker);
            }
            source.write(workload.call());
            cistern.installation().start();
            List<ProcessHandle> processes = List.of(
                    worker.process(), kafka.process(), cistern.installation().process());
            for (int run = 0; run < Benchmark.RUNS; run++) {
                String name = "cistern" + run;
                StoreClient store = cistern.store(run);
                Map<String, String> connector =
                        ConnectWorker.reading(cistern.installation().api(), "run" + run);
                connector.putAll(SHARED);
                connector.put("topic.prefix", name);
                worker.put(name, connector).ok();
                // The store captures the backlog meanwhile, so both connectors start from the binlog.
                store.start();
                own.add(measure(name, kafka, processes, workload));
                worker.send("DELETE", name, null).ok();
                long digest =
                        Replay.check(store, source.client(), workload.rows()).digest();
                store.stop();

                worker.send("PUT", "debezium" + run + "/resume", null).ok();
                peer.add(measure("debezium" + run, kafka, processes, workload));
                worker.send("DELETE", "debezium" + run, null).ok();
                for (String prefix : List.of(name, "debezium" + run)) {
                    Replay.require(
                            SinkBenchmark.digestOf(kafka, prefix + ".bench.t") == digest,
                            "Kafka holds other changes than the log",
                            prefix);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        new TreeMap<>(Map.of("Cistern", own, "Debezium", peer))
                .forEach((name, runs) -> report.row(
                        HEADER,
                        "%s | %,.0f | %.1f | %.1f | %.1f | %.1f",
                        name,
                        runs.median(run -> run.worker.rowsPerSecond()),
                        runs.median(run -> run.worker.rowsPerSecond()) / peer.median(run -> run.worker.rowsPerSecond()),
                        runs.median(run -> run.worker.cpuSecondsPerMillion()),
                        runs.median(run -> run.broker.cpuSecondsPerMillion()),
                        runs.median(run -> run.cistern.cpuSecondsPerMillion())));
    }

    static void webhook(MarkdownReport report) {
        Workload workload = Workload.BULK;
        try (MySqlSource source = new MySqlSource();
                CisternRunner cistern =
                        new CisternRunner().prepare(source.client().storeSettings("bench"))) {
            source.write(workload.call());
            cistern.drain(0, workload.rows(), workload.records());
            cistern.installation().withSink("http");
            Runs<DrainResult> runs = new Runs<>();
            for (int run = 0; run < Benchmark.RUNS; run++) {
                cistern.restart();
                runs.add(Await.unchecked(() -> post(cistern, workload)));
            }
            report.row(
                    WEBHOOK,
                    "`json` | %,.0f | %.1f",
                    runs.median(DrainResult::rowsPerSecond),
                    runs.median(DrainResult::cpuSecondsPerMillion));
        }
    }

    private static DrainResult post(CisternRunner cistern, Workload workload)
            throws IOException, GeneralSecurityException {
        try (WebhookReceiver receiver = new WebhookReceiver(null);
                SinkClient sink = cistern.installation().api().sink("hook")) {
            ResourceUsage start = cistern.usage();
            sink.put("run0", receiver.url(), "format", "json", "secret", "whsec_" + "A".repeat(32));
            while (sink.status().path("nextOffset").asLong() < workload.records()) {
                Await.pause(Duration.ofMillis(100));
            }
            DrainResult result = DrainResult.of(workload.rows(), cistern.usage().since(start));
            long received = receiver.requests().stream()
                    .mapToLong(request -> request.elements().size())
                    .sum();
            Replay.require(received == workload.records(), "The receiver has another number of records", received);
            return result;
        }
    }

    /** Leaves a stopped connector whose offset is at the current end of the binlog. */
    private static void prepareDebezium(String name, MySqlSource source, ConnectWorker worker) {
        Map<String, String> connector = new HashMap<>(source.debeziumSettings(0));
        connector.putAll(SHARED);
        connector.putAll(Map.of(
                "topic.prefix",
                name,
                "database.hostname",
                "127.0.0.1",
                "table.include.list",
                "bench.t",
                "snapshot.mode",
                "no_data",
                "include.schema.changes",
                "false",
                "schema.history.internal.file.filename",
                name + "-history",
                "max.batch.size",
                "8192",
                "max.queue.size",
                "32768",
                "poll.interval.ms",
                "5",
                "heartbeat.interval.ms",
                "200"));
        worker.put(name, connector).ok();
        Await.value(
                "Debezium's offset",
                () -> worker.send("GET", name + "/offsets", null).body(),
                stored -> stored.contains("\"pos\"") && !stored.contains("snapshot"));
        worker.send("PUT", name + "/stop", null).ok();
        connector.remove("heartbeat.interval.ms");
        worker.put(name, connector).ok();
    }

    /** Measures from a topic's first records to its last. */
    private static Delivery measure(
            String prefix, KafkaBroker kafka, List<ProcessHandle> processes, Workload workload) {
        TopicPartition topic = new TopicPartition(prefix + ".bench.t", 0);
        try (Admin admin = kafka.admin()) {
            Callable<Long> end = () -> admin.listOffsets(Map.of(topic, OffsetSpec.latest()))
                    .partitionResult(topic)
                    .get()
                    .offset();
            Await.until("the topic", () -> admin.listTopics().names().get().contains(topic.topic()));
            long first = Await.value("the first records", end, count -> count > 0);
            List<ResourceUsage> start =
                    processes.stream().map(ResourceUsage::of).toList();
            Await.value(
                    "the last record",
                    Duration.ofMinutes(10),
                    () -> {
                        Await.pause(Duration.ofMillis(100));
                        return end.call();
                    },
                    count -> count >= workload.rows());
            IntFunction<DrainResult> used = i -> DrainResult.of(
                    workload.rows() - first, ResourceUsage.of(processes.get(i)).since(start.get(i)));
            return new Delivery(used.apply(0), used.apply(1), used.apply(2));
        }
    }
}
