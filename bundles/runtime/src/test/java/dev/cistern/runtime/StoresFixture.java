package dev.cistern.runtime;

import static org.awaitility.Awaitility.await;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.filter.FilterEngine;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs stores with the real filter, transaction manager and storage, but without OSGi. */
abstract class StoresFixture {
    static final Map<String, String> SETTINGS = Map.of("url", "test://host");
    private static final PluginCatalogue CATALOGUE = () ->
            List.of(new PluginStatus("test", List.of("test"), false, false, "cistern-reader-test", "", "", List.of()));

    @TempDir
    Path etc;

    @TempDir
    Path data;

    final ScriptedReader reader = new ScriptedReader();
    final MvStoreStorage storage = new MvStoreStorage();
    final RocksRowStorage rowStorage = new RocksRowStorage();
    final FilterEngine filter = new GlobFilterEngine();
    Stores stores;
    Sinks sinks;
    Administration admin;

    @BeforeEach
    void boot() {
        stores = new Stores(
                new EtcFolder(etc, Membership.SINGLE_MACHINE),
                data,
                new Placeholders(Map.of("HOST", "from-env")::get, etc),
                CATALOGUE);
        stores.updateServices(none -> new ServiceSet(
                List.of(reader, storage, rowStorage, filter, new SpillingTransactionEngine(), new NativeJsonFormat())));
        stores.load();
        sinks = new Sinks(stores, new Placeholders(name -> null, etc), List::of, System::nanoTime);
        admin = new AdministrationService(stores, sinks, CATALOGUE);
    }

    @AfterEach
    void shutDown() {
        stores.close();
        rowStorage.close();
        storage.close();
    }

    void restart() {
        stores.close();
        boot();
    }

    void editFile(String text) throws IOException {
        Files.writeString(etc.resolve("cistern.store-s.cfg"), text);
        pollFiles();
    }

    /** Polls often enough for an edit to be seen as stable and then applied. */
    void pollFiles() {
        IntStream.range(0, 3).forEach(i -> stores.poll(Runnable::run));
    }

    void createWithTransactions(int count) {
        admin.create("s", SETTINGS);
        awaitTransactions(count);
    }

    void awaitTransactions(int count) {
        reader.sourceEnd.set(count);
        await().until(() -> admin.status("s"), status -> Objects.equals(status.nextOffset(), 3L * count));
    }

    StoreStatus awaitState(StoreState state) {
        return await().until(() -> admin.status("s"), status -> status.state() == state);
    }
}
