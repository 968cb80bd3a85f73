package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.SinkClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Measures how fast the Kafka sink delivers the {@code bulk} workload, compared with Debezium's capture of that
 * backlog.
 */
final class SinkBenchmark {
    private static final String HEADER = "To Kafka | Rows/s | Debezium's capture, rows/s | Ratio"
            + " | CPU s per million rows | The broker's | Debezium's";

    /** Debezium's op codes, in the order of the ops in {@link Replay}. */
    private static final String OPS = "cudr";

    private record Delivery(DrainResult sink, DrainResult broker) {}

    private SinkBenchmark() {}

    static void run(MarkdownReport report) {
        Workload workload = Workload.BULK;
        Map<String, Runs<Delivery>> cisternRuns = new LinkedHashMap<>();
        List.of("Cistern, in a new JVM", "Cistern, warm", "Cistern, warm, with Zstandard at level 1")
                .forEach(round -> cisternRuns.put(round, new Runs<>()));
        Runs<Delivery> bare = new Runs<>();
        Runs<DrainResult> debeziumRuns = new Runs<>();
        try (MySqlSource source = new MySqlSource();
                KafkaBroker kafka = new KafkaBroker("bench-kafka", KafkaBroker.Jit.PEAK_SPEED);
                CisternRunner cistern =
                        new CisternRunner().prepare(source.client().storeSettings("bench"))) {
            DebeziumRunner debezium = DebeziumRunner.tuned();
            source.prepare(debezium);
            source.write(workload.call());
            cistern.drain(0, workload.rows(), workload.records());
            long digest = Replay.check(cistern.store(0), source.client(), workload.rows())
                    .digest();
            cistern.installation().withSink("kafka");
            // Warm up the broker's JIT compiler, as a production broker's would be.
            deliver("warm", "none", cistern, kafka, workload);
            List<ConsumerRecord<String, String>> sample = sampleOf(kafka, "warm.bench.t");
            for (int run = 0; run < Benchmark.RUNS; run++) {
                cistern.restart();
                for (String round : cisternRuns.keySet()) {
                    String name = "sink" + run + "-"
                            + List.copyOf(cisternRuns.keySet()).indexOf(round);
                    cisternRuns
                            .get(round)
                            .add(deliver(
                                    name, round.contains("Zstandard") ? "zstd" : "none", cistern, kafka, workload));
                    Replay.require(
                            digestOf(kafka, name + ".bench.t") == digest,
                            "Kafka holds other changes than the log",
                            run);
                }
                cistern.close();
                bare.add(produce(sample, kafka, workload));
                debeziumRuns.add(debezium.drain(source.debeziumSettings(run), workload.rows(), digest));
            }
        }
        cisternRuns.forEach((round, runs) -> add(round, runs, debeziumRuns, report));
        add("A bare producer, warm", bare, debeziumRuns, report);
    }

    private static void add(
            String producer, Runs<Delivery> runs, Runs<DrainResult> debeziumRuns, MarkdownReport report) {
        double rate = runs.median(run -> run.sink.rowsPerSecond());
        double peerRate = debeziumRuns.median(DrainResult::rowsPerSecond);
        report.row(
                HEADER,
                "%s | %,.0f | %,.0f | %.1f | %.1f | %.1f | %.1f",
                producer,
                rate,
                peerRate,
                rate / peerRate,
                runs.median(run -> run.sink.cpuSecondsPerMillion()),
                runs.median(run -> run.broker.cpuSecondsPerMillion()),
                debeziumRuns.median(DrainResult::cpuSecondsPerMillion));
    }

    /** Measures the broker's own limit, by sending prebuilt messages of the same kind from a bare producer. */
    private static Delivery produce(List<ConsumerRecord<String, String>> sample, KafkaBroker kafka, Workload workload) {
        List<ProducerRecord<byte[], byte[]>> messages = sample.stream()
                .map(message -> new ProducerRecord<>(
                        message.topic(),
                        null,
                        message.key().getBytes(UTF_8),
                        message.value().getBytes(UTF_8),
                        message.headers()))
                .toList();
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.address(), "batch.size", 256 << 10);
        try (KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            return measure(ProcessHandle.current(), kafka, workload, () -> {
                Future<?> last = null;
                for (int row = 0; row < workload.rows(); row++) {
                    last = producer.send(messages.get(row % messages.size()));
                }
                Await.unchecked(last::get);
            });
        }
    }

    /** Returns every hundredth message of the topic. */
    private static List<ConsumerRecord<String, String>> sampleOf(KafkaBroker kafka, String topic) {
        List<ConsumerRecord<String, String>> sample = new ArrayList<>();
        kafka.read(topic, message -> {
            if (message.offset() % 100 == 0) {
                sample.add(message);
            }
        });
        return sample;
    }

    private static Delivery measure(ProcessHandle sender, KafkaBroker kafka, Workload workload, Runnable work) {
        ResourceUsage start = ResourceUsage.of(sender);
        ResourceUsage brokerStart = ResourceUsage.of(kafka.process());
        work.run();
        return new Delivery(
                DrainResult.of(workload.rows(), ResourceUsage.of(sender).since(start)),
                DrainResult.of(
                        workload.rows(), ResourceUsage.of(kafka.process()).since(brokerStart)));
    }

    /** Measures one delivery, from the sink's first connection to its last commit. */
    private static Delivery deliver(
            String name, String codec, CisternRunner cistern, KafkaBroker kafka, Workload workload) {
        try (SinkClient sink = cistern.installation().api().sink(name)) {
            sink.put(
                            "run0",
                            kafka.url(),
                            "topic.prefix",
                            name,
                            "tombstones.on.delete",
                            "false",
                            "producer.compression.type",
                            codec,
                            "producer.compression.zstd.level",
                            "1")
                    .awaitState("RUNNING");
            return measure(cistern.installation().process(), kafka, workload, () -> {
                for (JsonNode status = sink.status(); status.get("lag").asLong() > 0; status = sink.status()) {
                    Replay.require(status.get("error").isNull(), "The sink has failed", status);
                    Await.pause(Duration.ofMillis(100));
                }
            });
        }
    }

    /** Computes the digest of the messages' order, ops and keys, to compare with that of {@link Replay}. */
    static long digestOf(KafkaBroker kafka, String topic) {
        AtomicLong digest = new AtomicLong();
        kafka.read(topic, message -> {
            long id = Api.parse(message.key()).get("id").asLong();
            int op = OPS.indexOf(Api.parse(message.value()).get("op").asText());
            digest.set(digest.get() * 31 + id * OPS.length() + op);
        });
        return digest.get();
    }
}
