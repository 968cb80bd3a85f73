package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.SinkClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Drains {@code bulk} from a store to Kafka, beside Debezium's capture of the same backlog. */
final class SinkBenchmark {
    private static final String HEADER = "To Kafka | Rows/s | Debezium's capture, rows/s | Ratio"
            + " | CPU s per million rows | The broker's | Debezium's";

    private record Delivery(DrainResult sink, DrainResult broker) {}

    private SinkBenchmark() {}

    static void run(MarkdownReport report) {
        Workload workload = Workload.BULK;
        Map<String, Runs<Delivery>> ours = new TreeMap<>(Map.of("none", new Runs<>(), "zstd", new Runs<>()));
        Runs<Delivery> bare = new Runs<>();
        Runs<DrainResult> theirs = new Runs<>();
        try (MySqlSource source = new MySqlSource();
                KafkaBroker kafka = new KafkaBroker("bench-kafka", true);
                CisternRunner cistern =
                        new CisternRunner().prepare(source.client().storeSettings("bench"))) {
            DebeziumRunner debezium = new DebeziumRunner(true);
            source.prepare(debezium);
            source.write(workload.call());
            cistern.drain(0, workload.rows(), workload.records());
            long digest = Replay.check(cistern.store(0), source.client(), workload.rows())
                    .digest();
            cistern.installation().withSink("kafka");
            // A broker in service has long compiled its code.
            deliver("warm", "none", cistern, kafka, workload);
            List<ConsumerRecord<String, String>> sample = sampleOf(kafka, "warm.bench.t");
            for (int run = 0; run < Benchmark.RUNS; run++) {
                for (String codec : ours.keySet()) {
                    cistern.restart();
                    ours.get(codec).add(deliver(codec + run, codec, cistern, kafka, workload));
                    cistern.close();
                    Replay.require(
                            digestOf(kafka, codec + run + ".bench.t") == digest,
                            "Kafka holds other changes than the log",
                            run);
                }
                bare.add(produce(sample, kafka, workload));
                theirs.add(debezium.drain(source.debeziumSettings(run), workload.rows(), digest));
            }
        }
        ours.forEach((codec, runs) -> add("Cistern, compression `" + codec + "`", runs, theirs, report));
        add("A bare producer, compression `none`", bare, theirs, report);
    }

    private static void add(String producer, Runs<Delivery> runs, Runs<DrainResult> theirs, MarkdownReport report) {
        double rate = runs.median(run -> run.sink.rowsPerSecond());
        double peerRate = theirs.median(DrainResult::rowsPerSecond);
        report.row(
                HEADER,
                "%s | %,.0f | %,.0f | %.1f | %.1f | %.1f | %.1f",
                producer,
                rate,
                peerRate,
                rate / peerRate,
                runs.median(run -> run.sink.cpuSecondsPerMillion()),
                runs.median(run -> run.broker.cpuSecondsPerMillion()),
                theirs.median(DrainResult::cpuSecondsPerMillion));
    }

    /** The broker's own limit: the same kind of messages, ready made, from a client that does nothing else. */
    private static Delivery produce(List<ConsumerRecord<String, String>> sample, KafkaBroker kafka, Workload workload) {
        List<ProducerRecord<byte[], byte[]>> messages = sample.stream()
                .map(one -> new ProducerRecord<>(
                        one.topic(),
                        null,
                        one.key().getBytes(UTF_8),
                        one.value().getBytes(UTF_8),
                        one.headers()))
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

    /** Every hundredth message. */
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

    /** From the sink's first connection until its last commit. */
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

    /** As {@link Replay} takes it, of the order, the ops and the keys. */
    private static long digestOf(KafkaBroker kafka, String topic) {
        AtomicLong digest = new AtomicLong();
        kafka.read(topic, message -> {
            long id = Api.parse(message.key()).get("id").asLong();
            int op = "cud".indexOf(Api.parse(message.value()).get("op").asText());
            digest.set(digest.get() * 31 + id * 3 + op);
        });
        return digest.get();
    }
}
