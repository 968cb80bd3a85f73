package dev.cistern.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.filter.GlobFilterEngine;
import dev.cistern.formats.NativeJsonFormat;
import dev.cistern.rows.RocksRowStorage;
import dev.cistern.runtime.config.EtcFolder;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.services.Membership;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.services.ServiceSet;
import dev.cistern.runtime.sink.Sinks;
import dev.cistern.runtime.store.Stores;
import dev.cistern.storage.mvstore.MvStoreStorage;
import dev.cistern.transactions.SpillingTransactionEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sinks on a real log, without OSGi. Transaction n holds one change, at offset 3n + 1. */
class SinkLifecycleTest {
    private static final Map<String, String> SETTINGS = Map.of("store", "s", "url", "memory:here", "format", "json");
    private static final PluginCatalogue KINDS = () -> List.of(
            new PluginStatus("memory", List.of("memory"), false, false, "cistern-sink-memory", "", "", List.of()));

    @TempDir
    Path etc;

    @TempDir
    Path data;

    private final ScriptedReader reader = new ScriptedReader();
    private final MvStoreStorage storage = new MvStoreStorage();
    private final RocksRowStorage rowStorage = new RocksRowStorage();
    private final MemorySink target = new MemorySink();
    /** The sinks' clock. It gains a second at each reading, so that no test waits for a periodic commit or save. */
    private final AtomicLong nanos = new AtomicLong();

    private Stores stores;
    private Sinks sinks;
    private Administration admin;

    @BeforeEach
    void createStore() {
        boot();
        admin.create("s", Map.of("url", "test://host"));
        capture(3);
    }

    @AfterEach
    void shutDown() {
        sinks.close();
        stores.close();
        rowStorage.close();
        storage.close();
    }

    @Test
    void eachChangeArrivesOnceThroughLostConnectionsAndRestarts() {
        Random faults = new Random(1);
        target.connectionFails = () -> faults.nextInt(40) == 0;
        sinks.create("k", SETTINGS);
        for (int transactions = 10; transactions <= 100; transactions += 10) {
            capture(transactions);
            restart();
        }
        target.connectionFails = () -> false;
        awaitOffset(300);
        assertThat(target.delivered)
                .isEqualTo(LongStream.range(0, 100).map(n -> 3 * n + 1).boxed().toList());
    }

    @Test
    void aCommitWhoseResponseIsLostIsNotRepeated() {
        AtomicInteger losses = new AtomicInteger(1);
        target.connectionFails = () -> !target.delivered.isEmpty() && losses.getAndDecrement() > 0;
        sinks.create("k", SETTINGS);
        awaitOffset(9);
        assertThat(target.delivered).containsExactly(1L, 4L, 7L);
    }

    @Test
    void allBeforeARefusedRecordArrivesAndSkippingItSkipsNoOther() {
        target.refusedOffset = 4;
        sinks.create("k", SETTINGS);
        assertThat(awaitState(StoreState.FAILED).error())
                .isEqualTo("Too large. Make room; or skip it with cdc:seek s sink:k 5.");
        assertThat(target.delivered).containsExactly(1L);
        admin.seek("s", "sink:k", "5", null);
        awaitOffset(9);
        assertThat(target.delivered).containsExactly(1L, 7L);
    }

    @Test
    void aSinkOfWholeTransactionsStopsBeforeTheOneThatIsRefused() {
        target.keepsTransactionsWhole = true;
        target.refusedOffset = 4;
        sinks.create("k", SETTINGS);
        assertThat(awaitState(StoreState.FAILED).nextOffset()).isEqualTo(3);

        sinks.seek("k", "5");
        awaitOffset(9);
        assertThat(target.delivered).containsExactly(1L, 7L);
    }

    @Test
    void aSinkStopsAtAGapUntilItIsMoved() {
        admin.reposition("s", "");
        capture(4, 15);
        sinks.create("k", SETTINGS);
        assertThat(awaitState(StoreState.FAILED).error()).contains("gap at offset 10", "cdc:seek s sink:k 11");
        sinks.start("k");
        awaitState(StoreState.FAILED);
        assertThat(target.delivered).containsExactly(1L, 4L, 7L);
        sinks.seek("k", "11");
        awaitOffset(15);
        assertThat(target.delivered).containsExactly(1L, 4L, 7L, 13L);
    }

    @Test
    void aMoveOfAStoppedSinkOutlivesARestartAndCountsOnce() {
        sinks.create("k", SETTINGS);
        awaitOffset(9);
        sinks.stop("k");
        sinks.seek("k", "6");
        restart();
        assertThat(sinks.status("k"))
                .extracting(SinkStatus::state, SinkStatus::lag)
                .containsExactly(StoreState.STOPPED, 3L);
        sinks.start("k");
        awaitOffset(9);
        restart();
        awaitState(StoreState.RUNNING);
        assertThat(target.delivered).containsExactly(1L, 4L, 7L, 7L);
    }

    @Test
    void latestMeansTheSinksCreationAndAWaitingSinkIsAConsumer() {
        stores.updateServices(present -> present.without(target));
        sinks.create("k", with("from", "latest"));
        assertThat(awaitState(StoreState.WAITING).error()).contains("feature:install cistern-sink-memory");
        capture(4);
        assertThat(admin.consumerOffset("s", "sink:k")).isEqualTo(9);
        assertThatThrownBy(() -> admin.deleteConsumer("s", "sink:k")).hasMessageContaining("is a sink");

        stores.updateServices(present -> present.with(target));
        await().until(() -> admin.consumerOffset("s", "sink:k") == 12);
        assertThat(target.delivered).containsExactly(10L);
        sinks.delete("k");
        assertThat(admin.consumers("s")).isEmpty();
    }

    @Test
    void aLostPositionOrARecreatedStoreStopsTheSink() {
        sinks.create("k", SETTINGS);
        awaitOffset(9);
        target.positions.clear();
        restart();
        assertThat(awaitState(StoreState.FAILED).error()).contains("holds no offset", "offset 9");

        admin.delete("s", true);
        assertThat(awaitState(StoreState.FAILED).error()).contains("no store named s");
        admin.create("s", Map.of("url", "test://host"));
        capture(3);
        assertThat(awaitState(StoreState.FAILED).error()).contains("another log", "cdc:seek s sink:k earliest");
        sinks.seek("k", "earliest");
        awaitOffset(9);
        assertThat(target.delivered).hasSize(6);
    }

    @Test
    void aRecreatedSinkRepeatsNothingAndSaysWhy() {
        sinks.create("k", SETTINGS);
        awaitOffset(9);
        sinks.delete("k");
        sinks.create("k", SETTINGS);
        assertThat(awaitState(StoreState.RUNNING).warnings())
                .singleElement()
                .asString()
                .contains("went on at offset 9");
        assertThat(target.delivered).containsExactly(1L, 4L, 7L);
    }

    @Test
    void aFilteredSinkMovesOnWithNothingToDeliver() {
        sinks.create("k", with("exclude", "db.t"));
        awaitOffset(9);
        assertThat(target.delivered).isEmpty();
    }

    @Test
    void aFileCreatesASinkAndABadEditOrItsRemovalLosesNothing() throws IOException {
        Path file = etc.resolve("cistern.sink-k.cfg");
        String text = "\uFEFFstore = s \r\nurl=memory:here\r\nformat=json\r\nsasl.jaas.config = hunter2\r\n";
        edit(() -> Files.writeString(file, text));
        awaitOffset(9);
        assertThat(sinks.status("k").toString()).doesNotContain("hunter2");

        edit(() -> Files.writeString(file, text + "form = json"));
        assertThat(sinks.status("k").warnings())
                .singleElement()
                .asString()
                .contains("keeps its previous settings", "Did you mean");
        edit(() -> Files.deleteIfExists(file));
        assertThat(awaitState(StoreState.STOPPED).warnings())
                .singleElement()
                .asString()
                .contains("is missing");
        assertThat(admin.consumerOffset("s", "sink:k")).isEqualTo(9);
    }

    private interface Edit {
        Object apply() throws IOException;
    }

    private void edit(Edit edit) throws IOException {
        edit.apply();
        sinks.poll(Runnable::run);
        sinks.poll(Runnable::run);
    }

    private void boot() {
        Placeholders placeholders = new Placeholders(name -> null, etc);
        stores = new Stores(new EtcFolder(etc, Membership.SINGLE_MACHINE), data, placeholders, List::of);
        sinks = new Sinks(stores, placeholders, KINDS, () -> nanos.addAndGet(TimeUnit.SECONDS.toNanos(1)));
        stores.updateServices(none -> new ServiceSet(List.of(
                reader,
                storage,
                rowStorage,
                new GlobFilterEngine(),
                new SpillingTransactionEngine(),
                new NativeJsonFormat(),
                target)));
        stores.load();
        sinks.load();
        admin = new AdministrationService(stores, sinks, List::of);
    }

    private void restart() {
        sinks.close();
        stores.close();
        boot();
    }

    private static Map<String, String> with(String key, String value) {
        Map<String, String> settings = new HashMap<>(SETTINGS);
        settings.put(key, value);
        return settings;
    }

    private void capture(int transactions) {
        capture(transactions, 3L * transactions);
    }

    private void capture(int transactions, long nextOffset) {
        reader.sourceEnd.set(transactions);
        await().until(() -> admin.status("s"), status -> Objects.equals(status.nextOffset(), nextOffset));
    }

    private void awaitOffset(long offset) {
        await().until(
                        () -> sinks.status("k"),
                        status -> status.state() == StoreState.RUNNING && status.nextOffset() == offset);
    }

    private SinkStatus awaitState(StoreState state) {
        return await().until(() -> sinks.status("k"), status -> status.state() == state);
    }
}
