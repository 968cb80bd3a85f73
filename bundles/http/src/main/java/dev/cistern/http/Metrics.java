package dev.cistern.http;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ClusterStatus;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.KeptRowsStatus;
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
    private static final Map<String, ToLongFunction<TableCounts>> CHANGE_COUNTS =
            Map.of("insert", TableCounts::inserts, "update", TableCounts::updates, "delete", TableCounts::deletes);

    /** Collects the samples of one request. Each sample that is added through this object gets its labels. */
    private record Samples(
            Map<String, GaugeSnapshot.Builder> gauges, Map<String, CounterSnapshot.Builder> counters, Labels labels) {
        /** Returns a view that adds to the same samples, with one more label. */
        Samples with(String label, String value) {
            return new Samples(gauges, counters, labels.add(label, value));
        }

        /** Adds a sample, unless the value is unknown (null). */
        void gauge(String name, String help, @Nullable Number value) {
            if (value != null) {
                gauges.computeIfAbsent(
                                "cistern_" + name, GaugeSnapshot.builder().help(help)::name)
                        .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                                .labels(labels)
                                .value(value.doubleValue())
                                .build());
            }
        }

        void counter(String name, String help, @Nullable Number value) {
            if (value != null) {
                counters.computeIfAbsent(
                                "cistern_" + name, CounterSnapshot.builder().help(help)::name)
                        .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                                .labels(labels)
                                .value(value.doubleValue())
                                .build());
            }
        }

        /** Adds one sample per constant of the state's enum: 1 for the current state, and 0 for the others. */
        void state(String subject, Enum<?> current) {
            String help = "1 for the " + subject + "'s current state, 0 for the others";
            for (Enum<?> state : current.getDeclaringClass().getEnumConstants()) {
                with("state", state.name()).gauge(subject + "_state", help, state == current ? 1 : 0);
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
        Samples samples = new Samples(new TreeMap<>(), new TreeMap<>(), Labels.EMPTY);
        Runtime jvm = Runtime.getRuntime();
        samples.gauge(
                "heap_used_bytes", "Heap in use, including uncollected garbage", jvm.totalMemory() - jvm.freeMemory());
        samples.gauge("heap_limit_bytes", "Maximum heap size", jvm.maxMemory());
        admin.stores().forEach(store -> addStore(store, samples.with("store", store.name())));
        admin.sinks().list().forEach(sink -> addSink(sink, samples.with("sink", sink.name())));
        admin.cluster().status().members().forEach(member -> addMember(member, samples.with("member", member.name())));
        exchange.response().setContentType(PrometheusTextFormatWriter.CONTENT_TYPE);
        PrometheusTextFormatWriter.create().write(exchange.response().getOutputStream(), samples.all());
    }

    private void addStore(StoreStatus store, Samples samples) {
        samples.state("store", store.state());
        samples.gauge(
                "store_warnings",
                "Number of current warnings of the store",
                store.warnings().size());
        samples.gauge(
                "store_lag_seconds",
                "Time by which capture is behind the source's commits",
                seconds(store.lagMillis()));
        samples.counter("store_records", "Records stored so far; equals the next offset", store.nextOffset());
        samples.gauge("store_first_offset", "Oldest offset that is still retained", store.firstOffset());
        samples.gauge("store_size_bytes", "Size of the store's log on disk", store.bytes());
        samples.gauge("store_disk_free_bytes", "Free space on the log's disk", store.freeBytes());
        store.source()
                .forEach((name, value) -> samples.gauge(
                        "source_" + name.replaceAll("(?=[A-Z])|\\W", "_").toLowerCase(Locale.ROOT),
                        "A source-specific metric that the reader reports",
                        value));
        Optional.ofNullable(store.snapshot()).ifPresent(snapshot -> addSnapshot(snapshot, samples));
        Optional.ofNullable(store.keptRows()).ifPresent(rows -> addKeptRows(rows, samples));
        try {
            addLogMetrics(store.name(), samples);
        } catch (CisternException logIsNotOpen) {
            // These metrics are omitted while the log is closed, which store_state already reports.
        }
    }

    private static void addMember(ClusterStatus.MemberStatus member, Samples samples) {
        samples.state("member", member.state());
        for (ClusterStatus.ReplicaStatus replica : member.replicas()) {
            Samples ofReplica = samples.with("store", replica.store());
            ofReplica.gauge(
                    "replica_leader",
                    "1 if the member leads the store",
                    replica.role() == ClusterStatus.Role.LEADER ? 1 : 0);
            ofReplica.gauge(
                    "replica_lag_records",
                    "Records by which the member's copy is behind the most advanced one",
                    replica.lag());
            ofReplica.gauge(
                    "replica_error",
                    "1 if the member's copy has failed, or could not take over",
                    replica.error() == null ? 0 : 1);
        }
    }

    private static void addKeptRows(KeptRowsStatus rows, Samples samples) {
        samples.gauge("kept_rows_size_bytes", "Size of the store's kept rows on disk", rows.bytes());
        samples.gauge("kept_tables", "Number of tables whose rows the store keeps", rows.tables());
        samples.gauge(
                "kept_tables_incomplete",
                "Number of kept tables that are being read or repaired",
                rows.tables() - rows.completeTables());
    }

    private static void addSnapshot(SnapshotStatus snapshot, Samples samples) {
        samples.state("snapshot", snapshot.state());
        samples.gauge("snapshot_rows", "Rows that the latest snapshot has read", snapshot.rows());
        samples.gauge(
                "snapshot_estimated_rows", "Estimated total rows of the latest snapshot", snapshot.estimatedRows());
    }

    private static void addSink(SinkStatus sink, Samples ofSink) {
        Samples samples = ofSink.with("store", requireNonNullElse(sink.store(), ""));
        samples.state("sink", sink.state());
        samples.gauge(
                "sink_warnings",
                "Number of current warnings of the sink",
                sink.warnings().size());
        samples.gauge(
                "sink_repairing_tables",
                "Tables of the sink that may differ from the source for now, up to 100",
                sink.repairing().size());
        Optional.ofNullable(sink.comparison()).ifPresent(comparison -> {
            samples.state("comparison", comparison.state());
            samples.gauge("comparison_rows", "Rows that the latest comparison has read", comparison.rows());
            samples.gauge(
                    "comparison_differences",
                    "Rows that the latest comparison found to differ, and did not repair",
                    comparison.unrepaired());
        });
        samples.gauge("sink_offset", "Next offset that the sink will deliver", sink.nextOffset());
        samples.gauge("sink_lag_records", "Records that the sink has not yet delivered", sink.lag());
        samples.gauge(
                "sink_lag_seconds",
                "Time since the oldest undelivered record was committed at the source",
                seconds(sink.lagMillis()));
    }

    private void addLogMetrics(String store, Samples samples) {
        List<OpenTransaction> open = admin.openTransactions(store);
        samples.gauge("store_open_transactions", "Source transactions buffered until they commit", open.size());
        samples.gauge(
                "store_open_transaction_bytes",
                "Size of the open transactions, in memory and on disk",
                open.stream().mapToLong(OpenTransaction::bytes).sum());
        List<TableCounts> tables = admin.tableCounts(store);
        CHANGE_COUNTS.forEach((op, count) -> {
            long total = tables.stream().mapToLong(count).sum();
            samples.with("op", op).counter("store_changes", "Row changes stored so far, by operation", total);
        });
        for (ConsumerStatus consumer : admin.consumers(store)) {
            Samples consumerSamples = samples.with("consumer", consumer.id());
            consumerSamples.gauge("consumer_offset", "Next offset that the consumer will read", consumer.offset());
            consumerSamples.gauge("consumer_lag_records", "Records that the consumer has not yet read", consumer.lag());
            consumerSamples.gauge(
                    "consumer_lag_seconds",
                    "Time since the consumer's oldest unread record was committed at the source",
                    seconds(consumer.lagMillis()));
            consumerSamples.gauge(
                    "consumer_overtaken",
                    "1 if retention has removed records that the consumer had not read",
                    consumer.overtaken() ? 1 : 0);
        }
    }

    private static @Nullable Double seconds(@Nullable Long millis) {
        return millis == null ? null : millis / 1000.0;
    }
}
