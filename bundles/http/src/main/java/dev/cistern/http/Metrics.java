package dev.cistern.http;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreState;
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

/** Turns what the administration service knows into Prometheus's text, at each request. */
record Metrics(Administration admin) implements Route.Handler {
    /** The samples of one request. */
    private static final class Samples {
        final Map<String, GaugeSnapshot.Builder> gauges = new TreeMap<>();
        final Map<String, CounterSnapshot.Builder> counters = new TreeMap<>();

        /** A figure that is not known has no sample. */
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

        MetricSnapshots all() {
            MetricSnapshots.Builder all = MetricSnapshots.builder();
            gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
            counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
            return all.build();
        }
    }

    @Override
    public void handle(Exchange call) throws IOException {
        Samples samples = new Samples();
        Runtime jvm = Runtime.getRuntime();
        samples.gauge(
                "heap_used_bytes",
                "The heap in use, garbage included",
                Labels.EMPTY,
                jvm.totalMemory() - jvm.freeMemory());
        samples.gauge("heap_limit_bytes", "The heap's limit", Labels.EMPTY, jvm.maxMemory());
        admin.stores().forEach(store -> addStore(store, samples));
        admin.sinks().all().forEach(sink -> addSink(sink, samples));
        call.response().setContentType(PrometheusTextFormatWriter.CONTENT_TYPE);
        PrometheusTextFormatWriter.create().write(call.response().getOutputStream(), samples.all());
    }

    private void addStore(StoreStatus store, Samples samples) {
        Labels labels = Labels.of("store", store.name());
        for (StoreState state : StoreState.values()) {
            samples.gauge(
                    "store_state",
                    "1 for the state that the store is in",
                    labels.add("state", state.name()),
                    state == store.state() ? 1 : 0);
        }
        samples.gauge(
                "store_warnings",
                "How many warnings the store shows",
                labels,
                store.warnings().size());
        samples.gauge(
                "store_lag_seconds",
                "How far capture is behind the source's commits",
                labels,
                seconds(store.lagMillis()));
        samples.counter(
                "store_records", "The records stored so far, which is the next offset", labels, store.nextOffset());
        samples.gauge("store_first_offset", "The oldest offset that retention has kept", labels, store.firstOffset());
        samples.gauge("store_size_bytes", "The log's size on disk", labels, store.bytes());
        samples.gauge("store_disk_free_bytes", "What is left of the log's disk", labels, store.freeBytes());
        store.source()
                .forEach((name, value) -> samples.gauge(
                        "source_" + name.replaceAll("(?=[A-Z])|\\W", "_").toLowerCase(Locale.ROOT),
                        "A figure that the reader reports",
                        labels,
                        value));
        Optional.ofNullable(store.snapshot()).ifPresent(snapshot -> addSnapshot(snapshot, labels, samples));
        try {
            addDetails(store.name(), labels, samples);
        } catch (CisternException logIsNotOpen) {
            // The store's state says so.
        }
    }

    private static void addSnapshot(SnapshotStatus snapshot, Labels labels, Samples samples) {
        for (SnapshotStatus.State state : SnapshotStatus.State.values()) {
            samples.gauge(
                    "snapshot_state",
                    "1 for the state of the latest snapshot",
                    labels.add("state", state.name()),
                    state == snapshot.state() ? 1 : 0);
        }
        samples.gauge("snapshot_rows", "The rows that it has read", labels, snapshot.rows());
        samples.gauge("snapshot_estimated_rows", "What that will come to", labels, snapshot.estimatedRows());
    }

    private static void addSink(SinkStatus sink, Samples samples) {
        Labels labels = Labels.of("sink", sink.name(), "store", requireNonNullElse(sink.store(), ""));
        for (StoreState state : StoreState.values()) {
            samples.gauge(
                    "sink_state",
                    "1 for the state that the sink is in",
                    labels.add("state", state.name()),
                    state == sink.state() ? 1 : 0);
        }
        samples.gauge(
                "sink_warnings",
                "How many warnings the sink shows",
                labels,
                sink.warnings().size());
        samples.gauge("sink_offset", "The first offset that is not yet in the target", labels, sink.nextOffset());
        samples.gauge("sink_lag_records", "How many records follow that", labels, sink.lag());
        samples.gauge(
                "sink_lag_seconds", "How long ago the first of them committed", labels, seconds(sink.lagMillis()));
    }

    private void addDetails(String store, Labels labels, Samples samples) {
        List<OpenTransaction> open = admin.transactions(store);
        samples.gauge("store_open_transactions", "The transactions that capture holds open", labels, open.size());
        samples.gauge(
                "store_open_transaction_bytes",
                "Their size, in memory and on disk",
                labels,
                open.stream().mapToLong(OpenTransaction::bytes).sum());
        List<TableCounts> tables = admin.tables(store);
        Map.<String, ToLongFunction<TableCounts>>of(
                        "insert", TableCounts::inserts, "update", TableCounts::updates, "delete", TableCounts::deletes)
                .forEach((op, count) -> samples.counter(
                        "store_changes",
                        "The row changes stored so far",
                        labels.add("op", op),
                        tables.stream().mapToLong(count).sum()));
        for (ConsumerStatus consumer : admin.consumers(store)) {
            Labels own = labels.add("consumer", consumer.id());
            samples.gauge("consumer_offset", "The next offset that the consumer wants", own, consumer.offset());
            samples.gauge("consumer_lag_records", "How many records follow that", own, consumer.lag());
            samples.gauge(
                    "consumer_lag_seconds",
                    "How long ago the first of them committed",
                    own,
                    seconds(consumer.lagMillis()));
            samples.gauge(
                    "consumer_overtaken",
                    "1 if retention has removed records that it had not read",
                    own,
                    consumer.overtaken() ? 1 : 0);
        }
    }

    private static @Nullable Double seconds(@Nullable Long millis) {
        return millis == null ? null : millis / 1000.0;
    }
}
