package dev.cistern.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.api.storage.LogReplica;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.Replicator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store from its creation to its deletion. */
class StoreLifecycleTest extends StoresFixture {

    @Test
    void aTransientFailureIsRetriedFromTheDurablePosition() {
        createWithTransactions(2);
        reader.faults.addAll(Collections.nCopies(3, CisternException.retry("Link down", "Wait")));
        assertThat(awaitState(StoreState.RETRYING).error()).isEqualTo("Link down. Wait.");
        awaitTransactions(3);
        assertThat(awaitState(StoreState.RUNNING).error()).isNull();
        assertThat(reader.connections).hasSize(4);
        await().until(() -> reader.acknowledged.get().equals("3"));
    }

    @Test
    void aFatalFailureOrABugWaitsForAnAdministrator() {
        reader.faults.addAll(List.of(CisternException.fatal("Purged", "Act"), new IllegalStateException("oops")));
        admin.create("s", SETTINGS);
        assertThat(awaitState(StoreState.FAILED).error()).isEqualTo("Purged. Act.");
        stores.updateServices(present -> present.with(new Object()));
        assertThat(reader.connections).hasSize(1);
        admin.start("s");
        assertThat(awaitState(StoreState.FAILED).error()).contains("oops", "bug");
        admin.start("s");
        awaitState(StoreState.RUNNING);
    }

    @Test
    void aStoppedStoreStaysStoppedAndReadableAfterARestart() throws InterruptedException {
        createWithTransactions(1);
        admin.stop("s");
        restart();
        assertThat(admin.status("s").state()).isEqualTo(StoreState.STOPPED);
        assertThat(read("")).hasSize(3);
        admin.start("s");
        awaitTransactions(2);
    }

    @Test
    void whileTheFilterIsAwayOnlyFilteredReadsFail() throws InterruptedException {
        createWithTransactions(1);
        stores.updateServices(present -> present.without(filter));
        assertThat(admin.status("s").state()).isEqualTo(StoreState.WAITING);
        assertThat(read("")).hasSize(3);
        assertThatThrownBy(() -> read("db.t")).hasMessageContaining("feature:install cistern-filter");
    }

    @Test
    void aStoreCanBeCreatedBeforeItsReaderWhichThenChecksItsKeys() {
        stores.updateServices(present -> present.without(reader));
        admin.create("s", Map.of("url", "test://host", "sped", "3"));
        assertThat(admin.status("s").error()).contains("feature:install cistern-reader-test");
        assertThat(admin.readers()).extracting(PluginStatus::installed).containsExactly(false);

        stores.updateServices(present -> present.with(reader));
        assertThat(awaitState(StoreState.FAILED).error()).contains("Did you mean speed?");
        admin.update("s", Map.of("sped", "", "speed", "3"), null);
        awaitState(StoreState.RUNNING);
    }

    @Test
    void editsOfTheFileApplyOnceTheySettleAndABadOneChangesNothing() throws IOException {
        createWithTransactions(1);
        editFile("url = test://host\nretention.time = 30d");
        assertThat(reader.connections).as("retention needs no new connection").hasSize(1);

        Files.writeString(etc.resolve("cistern.store-s.cfg"), "url = test://half");
        stores.poll(Runnable::run);
        editFile("url = test://host\nincldue = a.b");
        assertThat(admin.status("s").state()).isEqualTo(StoreState.RUNNING);
        assertThat(admin.status("s").warnings())
                .singleElement()
                .asString()
                .contains("previous settings", "cistern.store-s.cfg", "Did you mean include?");

        Files.writeString(etc.resolve("pw"), "hunter2\r\n");
        editFile("url = test://$[env:HOST]\npassword = $[secret:pw]");
        awaitState(StoreState.RUNNING);
        assertThat(reader.connections)
                .extracting(source -> source.host() + ":" + source.password())
                .containsExactly("host:", "from-env:hunter2");
        assertThat(admin.status("s").warnings()).isEmpty();
    }

    @Test
    void anInvalidNewFileFailsItsStoreAndCreatesNoLog() throws IOException {
        editFile("url = test://host\npassword = $[env:UNSET]");
        assertThat(awaitState(StoreState.FAILED).error()).contains("variable UNSET");
        assertThat(data).isEmptyDirectory();
        Files.move(etc.resolve("cistern.store-s.cfg"), etc.resolve("cistern.store-My Shop.cfg"));
        pollFiles();
        assertThat(admin.stores())
                .singleElement()
                .extracting(StoreStatus::error)
                .asString()
                .contains("cannot be a store's name");
    }

    @Test
    void removingTheFileOnlyStopsTheStore() throws IOException {
        createWithTransactions(1);
        Files.delete(etc.resolve("cistern.store-s.cfg"));
        pollFiles();
        assertThat(awaitState(StoreState.STOPPED).warnings())
                .singleElement()
                .asString()
                .contains("is missing");
        assertThat(reader.released).isEmpty();
        editFile("url = test://host");
        awaitTransactions(2);
    }

    @Test
    void aVanishedLogIsNotRecreated() throws IOException {
        createWithTransactions(1);
        stores.close();
        Files.move(data.resolve("s"), data.resolve("Elsewhere"));
        boot();
        assertThat(awaitState(StoreState.FAILED).error()).contains("vanished", "CISTERN_DATA");
        assertThat(data.resolve("s")).doesNotExist();

        Files.move(data.resolve("Elsewhere"), data.resolve("s"));
        admin.start("s");
        awaitTransactions(2);
    }

    @Test
    void deletingReleasesTheSourceOnceAndPurgingFreesTheName() {
        createWithTransactions(1);
        String logId = admin.status("s").logId();
        assertThat(admin.delete("s", false)).isEmpty();
        restart();
        assertThat(admin.status("s").nextOffset()).isEqualTo(3);
        assertThatThrownBy(() -> admin.create("s", SETTINGS)).hasMessageContaining("Purge it");

        admin.delete("s", true);
        assertThat(reader.released).containsExactly(logId);
        assertThat(etc).isEmptyDirectory();
        assertThat(data).isEmptyDirectory();
    }

    @Test
    void aStoreWithoutItsReaderIsDeletedWithAdvice() {
        createWithTransactions(1);
        stores.updateServices(present -> present.without(reader));
        assertThat(admin.delete("s", true)).singleElement().asString().contains("nothing was dropped");
    }

    @Test
    void aStoreWithoutItsFileStillReleasesItsSource() throws IOException {
        createWithTransactions(1);
        String logId = admin.status("s").logId();
        Files.delete(etc.resolve("cistern.store-s.cfg"));
        pollFiles();
        assertThat(admin.delete("s", true)).isEmpty();
        assertThat(reader.released).containsExactly(logId);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "../up", "Upper", "a b", "a234567890123456789012345678901234567890123456789012345678901234"})
    void aBadNameIsRefused(String name) {
        assertThatThrownBy(() -> admin.createOrReplace(name, SETTINGS, null)).hasMessageContaining("1 to 63");
    }

    @Test
    void aLongRepairBlocksNothingAndEndsWhenStorageLeaves() {
        createWithTransactions(1);
        LogStorage slow = new SlowToRepair(storage);
        stores.updateServices(present -> present.without(storage).with(slow));
        CompletableFuture<RepairResult> repair =
                CompletableFuture.supplyAsync(() -> admin.repair("s", false), task -> new Thread(task).start());
        await().until(() -> admin.status("s").error(), "Its log is being repaired."::equals);

        admin.update("s", Map.of("retention.time", "1d"), null);
        assertThatThrownBy(() -> read("")).hasMessageContaining("being repaired");
        assertThatThrownBy(() -> admin.repair("s", false)).hasMessageContaining("being repaired");
        assertThatThrownBy(() -> admin.delete("s", true)).hasMessageContaining("being repaired");

        stores.updateServices(present -> present.without(slow));
        assertThatThrownBy(repair::join).hasMessageContaining("interrupted");
        awaitState(StoreState.WAITING);
        stores.updateServices(present -> present.with(storage));
        awaitTransactions(2);
    }

    private record SlowToRepair(LogStorage real) implements LogStorage {
        @Override
        public LogReplica openReplica(Path folder, LogOptions options, String logId, Replicator replicator) {
            return real.openReplica(folder, options, logId, replicator);
        }

        @Override
        public ChangeLog open(Path folder, LogOptions options) {
            return real.open(folder, options);
        }

        @Override
        public RepairResult repair(Path folder, String logId, boolean restored) {
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park();
            }
            return real.repair(folder, logId, restored);
        }

        @Override
        public void delete(Path folder) {
            real.delete(folder);
        }
    }

    private List<String> read(String include) throws InterruptedException {
        ByteWriter lines = new ByteWriter();
        admin.read(
                        "s",
                        new ReadRequest(
                                RecordQuery.of(null, new FilterRules(include, "", "")),
                                Order.OLDEST_FIRST,
                                null,
                                100,
                                null,
                                false,
                                null))
                .read(lines, Duration.ZERO);
        return lines.toString().lines().toList();
    }
}
