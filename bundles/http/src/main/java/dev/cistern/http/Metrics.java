package dev.cistern.http;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.admin.TableCounts;
import dev.cistern.api.transaction.OpenTransaction;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Serves {@code /metrics}. Each request reads the current values from the administration service. */
record Metrics(Administration admin) implements Route.Handler {
    /** The samples of one request. */
    private static final class Samples {
        final Map<String, GaugeSnapshot.Builder> gauges = new TreeMap<>();
        final Map<String, CounterSnapshot.Builder> counters = new TreeMap<>();

        /** Adds a sample, unless the value is unknown (null). */
        void gauge(String name, String help, Labels labels, @Nullable Number value) {
            if (value != null) {
                gauges.computeIfAbsent(
                                name,
                                unused -> GaugeSnapshot.builder()
                                        .name("cistern_" + name)
                                        .help(help))
                        .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                                .labels(labels)
                                .value(value.doubleValue())
                                .build());
            }
        }

        void counter(String name, String help, Labels labels, @Nullable Number value) {
            if (value != null) {
                counters.computeIfAbsent(
                                name,
                                unused -> CounterSnapshot.builder()
                                        .name("cistern_" + name)
                                        .help(help))
                        .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                                .labels(labels)
                                .value(value.doubleValue())
                                .build());
            }
        }

        /** Adds one sample per constant of the state's enum: 1 for the current state, and 0 for the others. */
        void state(String subject, Labels labels, Enum<?> current) {
            String help = "1 for the " + subject + "'s current state, 0 for the others";
            for (Enum<?> state : current.getDeclaringClass().getEnumConstants()) {
                gauge(subject + "_state", help, labels.add("state", state.name()), state == current ? 1 : 0);
            }
        }

        MetricSnapshots all() {
            MetricSnapshots.Builder all = MetricSnapshots.builder();
            gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
            counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
            return all.build();
        }
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        Samples samples = new Samples();
        Runtime jvm = Runtime.getRuntime();
        samples.gauge(
                "heap_used_bytes",
                "Heap in use, including uncollected garbage",
                Labels.EMPTY,
                jvm.totalMemory() - jvm.freeMemory());
        samples.gauge("heap_limit_bytes", "Maximum heap size", Labels.EMPTY, jvm.maxMemory());
        admin.stores().forEach(store -> addStore(store, samples));
        admin.sinks().list().forEach(sink -> addSink(sink, samples));
        exchange.response().setContentType(PrometheusTextFormatWriter.CONTENT_TYPE);
        PrometheusTextFormatWriter.create().write(exchange.response().getOutputStream(), samples.all());
    }

    private void addStore(StoreStatus store, Samples samples) {
        Labels labels = Labels.of("store", store.name());
        samples.state("store", labels, store.state());
        samples.gauge(
                "store_warnings",
                "Number of current warnings of the store",
                labels,
                store.warnings().size());
        samples.gauge(
                "store_lag_seconds",
                "Time by which capture is behind the source's commits",
                labels,
                seconds(store.lagMillis()));
        samples.counter("store_records", "Records stored so far; equals the next offset", labels, store.nextOffset());
        samples.gauge("store_first_offset", "Oldest offset that is still retained", labels, store.firstOffset());
        samples.gauge("store_size_bytes", "Size of the store's log on disk", labels, store.bytes());
        samples.gauge("store_disk_free_bytes", "Free space on the log's disk", labels, store.freeBytes());
        store.source()
                .forEach((name, value) -> samples.gauge(
                        "source_" + name.replaceAll("(?=[A-Z])|\\W", "_").toLowerCase(Locale.ROOT),
                        "A source-specific metric that the reader reports",
                        labels,
                        value));
        Optional.ofNullable(store.snapshot()).ifPresent(snapshot -> addSnapshot(snapshot, labels, samples));
        try {
            addLogMetrics(store.name(), labels, samples);
        } catch (CisternException logIsNotOpen) {
            // These metrics are omitted while the log is closed, which store_state already reports.
        }
    }

    private static void addSnapshot(SnapshotStatus snapshot, Labels labels, Samples samples) {
        samples.state("snapshot", labels, snapshot.state());
        samples.gauge("snapshot_rows", "Rows that the latest snapshot has read", labels, snapshot.rows());
        samples.gauge(
                "snapshot_estimated_rows",
                "Estimated total rows of the latest snapshot",
                labels,
                snapshot.estimatedRows());
    }

    private static void addSink(SinkStatus sink, Samples samples) {
        Labels labels = Labels.of("sink", sink.name(), "store", requireNonNullElse(sink.store(), ""));
        samples.state("sink", labels, sink.state());
        samples.gauge(
                "sink_warnings",
                "Number of current warnings of the sink",
                labels,
                sink.warnings().size());
        samples.gauge("sink_offset", "Next offset that the sink will deliver", labels, sink.nextOffset());
        samples.gauge("sink_lag_records", "Records that the sink has not yet delivered", labels, sink.lag());
        samples.gauge(
                "sink_lag_seconds",
                "Time since the oldest undelivered record was committed at the source",
                labels,
                seconds(sink.lagMillis()));
    }

    private void addLogMetrics(String store, Labels labels, Samples samples) {
        List<OpenTransaction> open = admin.openTransactions(store);
        samples.gauge("store_open_transactions", "Source transactions buffered until they commit", labels, open.size());
        samples.gauge(
                "store_open_transaction_bytes",
                "Size of the open transactions, in memory and on disk",
                labels,
                open.stream().mapToLong(OpenTransaction::bytes).sum());
        List<TableCounts> tables = admin.tableCounts(store);
        Map.<String, ToLongFunction<TableCounts>>of(
                        "insert", TableCounts::inserts, "update", TableCounts::updates, "delete", TableCounts::deletes)
                .forEach((op, count) -> samples.counter(
                        "store_changes",
                        "Row changes stored so far, by operation",
                        labels.add("op", op),
                        tables.stream().mapToLong(count).sum()));
        for (ConsumerStatus consumer : admin.consumers(store)) {
            Labels consumerLabels = labels.add("consumer", consumer.id());
            samples.gauge(
                    "consumer_offset", "Next offset that the consumer will read", consumerLabels, consumer.offset());
            samples.gauge(
                    "consumer_lag_records",
                    "Records that the consumer has not yet read",
                    consumerLabels,
                    consumer.lag());
            samples.gauge(
                    "consumer_lag_seconds",
                    "Time since the consumer's oldest unread record was committed at the source",
                    consumerLabels,
                    seconds(consumer.lagMillis()));
            samples.gauge(
                    "consumer_overtaken",
                    "1 if retention has removed records that the consumer had not read",
                    consumerLabels,
                    consumer.overtaken() ? 1 : 0);
        }
    }

    private static @Nullable Double seconds(@Nullable Long millis) {
        return millis == null ? null : millis / 1000.0;
    }
}
