package dev.cistern.itests.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.SinkClient;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that a sink gets the rows that its part of the log does not hold. */
class LateSinksIT extends RowsFixture {
    private static final String COPY = "kept_copy";

    private final Database target = PostgresServer.shared(18).client();
    private final SinkClient sink = Installation.shared().withSink("jdbc").api().sink(NAMESPACE);
    private final Map<String, String> sinkSettings = CopyTarget.settings(target, COPY, target.port());

    LateSinksIT() {
        super(MySqlServer.plain().client());
    }

    @BeforeEach
    void emptyTarget() {
        target.recreate(COPY);
        sinkSettings.put("store", NAMESPACE);
        fill(200);
    }

    @AfterEach
    void deleteSink() {
        sink.close();
        target.recreate(COPY);
    }

    @Test
    void aCopyWhoseHistoryIsGoneStartsFromTheKeptRowsAndSoDoesADroppedTable() {
        settings.putAll(Map.of("retention.size", "1MB", "segment.size", "64KB", "compression", "none"));
        startWithSnapshot();
        writeUntilRetentionRemoves(store.nextOffset());
        sink.send("PUT", "", sinkSettings).ok();
        assertCopyEqualsSource();

        target.execute("DROP TABLE " + COPY + ".t");
        sql("UPDATE t SET note = 'after the drop' WHERE id = 1");
        assertCopyEqualsSource();

        sink.send("POST", "/stop", null).ok();
        sql("DELETE FROM t WHERE id = 7");
        writeUntilRetentionRemoves(store.nextOffset() + 10);
        sink.send("POST", "/start", null).ok();
        assertCopyEqualsSource();
        assertThat(store.status().at("/snapshot/rows").asLong())
                .as("the source was read once")
                .isEqualTo(200);
        assertThat(store.records("snapshot-begin")).isEmpty();
    }

    @Test
    void aTableThatIsIncludedLaterArrivesWhole() {
        startWithSnapshot();
        sinkSettings.put("include", "kept.marker");
        sink.send("PUT", "", sinkSettings).ok();
        changes();
        sink.awaitDelivery(store);
        sinkSettings.remove("include");
        sink.send("PUT", "", sinkSettings).ok();

        assertCopyEqualsSource();
    }

    @Test
    void aCopyOfTablesThatAreNotKeptRequestsTheirSnapshot() {
        store.create(settings);
        sink.send("PUT", "", sinkSettings).ok();
        store.awaitSnapshot("DONE");

        assertCopyEqualsSource();
        assertThat(sink.status().get("partial").asBoolean()).isFalse();
    }

    @Test
    void onlyAnExplicitStartMakesAPartialCopy() {
        store.create(settings);
        sinkSettings.put("from", "latest");
        sink.send("PUT", "", sinkSettings).ok();
        sql("UPDATE t SET note = 'second' WHERE id = 1");
        changes();
        sink.awaitDelivery(store);

        assertThat(target.select(COPY, "t")).hasSize(1);
        assertThat(sink.status().get("partial").asBoolean()).isTrue();
        assertThat(store.status().get("snapshot").isNull()).isTrue();
    }

    @Test
    void aTopicEqualsItsTableThroughALateStartAndATruncation() {
        settings.putAll(Map.of("retention.size", "1MB", "segment.size", "64KB", "compression", "none"));
        startWithSnapshot();
        writeUntilRetentionRemoves(store.nextOffset());
        KafkaBroker kafka = KafkaBroker.shared();
        Installation.shared().withSink("kafka");
        sink.put(NAMESPACE, kafka.url());
        awaitDelivery();
        assertThat(compacted(kafka, "kept.kept.t")).hasSize(200);

        sql("TRUNCATE t", "INSERT INTO t VALUES (5, 'again')");
        awaitDelivery();
        assertThat(compacted(kafka, "kept.kept.t")).containsOnlyKeys("{\"id\":5}");
        assertThat(sink.status().get("warnings")).isEmpty();
    }

    @Test
    void topicsEqualTheirTablesAfterDdlHasConvertedAKeyAndAfterASnapshotWithoutAKey() {
        sql(
                "CREATE TABLE prices (id DECIMAL(4,2) PRIMARY KEY)",
                "INSERT INTO prices VALUES (1.25), (2.75)",
                "CREATE TABLE bag (n INT)",
                "INSERT INTO bag VALUES (1), (1)");
        startWithSnapshot();
        KafkaBroker kafka = KafkaBroker.shared();
        Installation.shared().withSink("kafka");
        sink.put(NAMESPACE, kafka.url(), "topic.prefix", "reread", "format", "debezium-json-readable");

        sql("ALTER TABLE prices MODIFY id INT");
        store.awaitMarker(source, NAMESPACE);
        store.awaitSnapshot("DONE");
        store.snapshot("kept.bag").awaitSnapshot("DONE");
        awaitDelivery();

        assertThat(compacted(kafka, "reread.kept.prices")).containsOnlyKeys("{\"id\":1}", "{\"id\":3}");
        assertThat(kafka.read("reread.kept.bag"))
                .filteredOn(message -> message.value() != null)
                .extracting(message -> message.value().replaceFirst(".*\"op\":\"(.).*", "$1"))
                .containsExactly("r", "r", "d", "d", "r", "r");
    }

    @Test
    void aTopicGetsNoSecondCopyOfARowWithoutAKeyThatIsNotKept() {
        sql("CREATE TABLE bag (n INT)", "INSERT INTO bag VALUES (1), (2)");
        store.create(settings);
        KafkaBroker kafka = KafkaBroker.shared();
        Installation.shared().withSink("kafka");
        sink.put(NAMESPACE, kafka.url(), "topic.prefix", "unkept", "tombstones.on.delete", "false");
        sql("INSERT INTO bag VALUES (3), (3), (4)", "DELETE FROM bag WHERE n IN (1, 4)");
        store.snapshot("kept.bag").awaitSnapshot("DONE");
        sql("ALTER TABLE bag RENAME COLUMN n TO m, ADD c INT DEFAULT 7");
        store.snapshot("kept.bag").awaitSnapshot("DONE");
        awaitDelivery();

        assertThat(kafka.read("unkept.kept.bag"))
                .extracting(message -> message.value().replaceFirst(".*?:\\{(.*?)}.*\"op\":\"(.).*", "$2 $1"))
                .map(change -> change.replace("\"", ""))
                .containsExactly(
                        "c n:3",
                        "c n:3",
                        "c n:4",
                        "d n:1",
                        "d n:4", // The source's changes.
                        "d n:3",
                        "d n:3",
                        "r n:2",
                        "r n:3",
                        "r n:3", // The first snapshot.
                        "d m:3,c:7",
                        "d m:3,c:7",
                        "d m:2,c:7",
                        "r m:2,c:7",
                        "r m:3,c:7",
                        "r m:3,c:7");
    }

    @Test
    void theSnapshotOfATableThatIsIncludedAgainDeletesTheRowsThatAreNoLongerKept() {
        sql("CREATE TABLE bag (n INT)", "INSERT INTO bag VALUES (1)");
        startWithSnapshot();
        store.send("PATCH", "", Map.of("exclude", "kept.bag")).ok();
        store.awaitMarker(source, NAMESPACE);
        store.send("PATCH", "", Map.of("exclude", "")).ok();
        Await.until("the second read", () -> store.records("read").size() == 202);

        assertThat(store.records("delete", "read"))
                .filteredOn(record -> record.get("table").asText().equals("bag"))
                .extracting(record -> record.get("op").asText())
                .containsExactly("read", "delete", "read");
    }

    @Test
    void aStreamThatStoppedAtAGapGoesOnOnceASnapshotIsRequested() {
        KafkaBroker kafka = KafkaBroker.shared();
        store.create(settings).stop();
        sql("UPDATE t SET note = 'missed'");
        store.send("POST", "/reposition?to=now", null).ok();
        Installation.shared().withSink("kafka");
        assertThat(sink.put(NAMESPACE, kafka.url(), "topic.prefix", "resumed").awaitState("FAILED"))
                .contains("The log has a gap");

        store.snapshot("").awaitSnapshot("DONE");

        Await.value(
                "the sink to go on",
                sink::status,
                status -> status.get("state").asText().equals("RUNNING"));
        awaitDelivery();
        assertThat(kafka.read("resumed.kept.t")).hasSize(200);
    }

    private static Map<String, String> compacted(KafkaBroker kafka, String topic) {
        Map<String, String> latest = new HashMap<>();
        kafka.read(topic, message -> latest.compute(message.key(), (key, previous) -> message.value()));
        return latest;
    }

    private void writeUntilRetentionRemoves(long offset) {
        Await.until("retention", () -> {
            sql("UPDATE t SET note = REPEAT(MD5(RAND()), 12)");
            return store.status().get("firstOffset").asLong() > offset;
        });
        // The sink must not be overtaken again by what is still to be removed.
        store.awaitStatus(
                "the log to shrink",
                status -> status.get("lagMillis").asLong() == 0
                        && status.get("bytes").asLong() <= 1 << 20);
    }

    private void awaitDelivery() {
        store.awaitMarker(source, NAMESPACE);
        sink.awaitDelivery(store);
        Await.value(
                "the existing rows",
                sink::status,
                status -> !status.get("warnings").toString().contains("existing rows"));
    }

    private void assertCopyEqualsSource() {
        awaitDelivery();
        TableContents.assertEqual(source, NAMESPACE, target, COPY);
    }
}
