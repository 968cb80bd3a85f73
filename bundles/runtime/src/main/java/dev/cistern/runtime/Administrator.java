package dev.cistern.runtime;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.ReaderStatus;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.read.Reads;
import dev.cistern.runtime.store.ReaderCatalogue;
import dev.cistern.runtime.store.Services;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The administration service, without OSGi. */
final class Administrator implements Administration {
    private static final Pattern CONSUMER_ID = Pattern.compile("[\\p{L}\\p{N}_.@-]{1,128}");

    private final Stores stores;
    private final ReaderCatalogue catalogue;

    Administrator(Stores stores, ReaderCatalogue catalogue) {
        this.stores = stores;
        this.catalogue = catalogue;
    }

    @Override
    public List<ReaderStatus> readers() {
        Services services = stores.services();
        Stream<ReaderStatus> installed = services.all(ReaderProvider.class).map(reader -> {
            List<String> schemes = reader.schemes().stream().sorted().toList();
            String feature = catalogue.featureFor(schemes.get(0)).orElse(null);
            return new ReaderStatus(reader.name(), schemes, true, feature, reader.description());
        });
        Stream<ReaderStatus> absent = catalogue.available().stream()
                .filter(reader -> reader.schemes().stream()
                        .allMatch(scheme -> services.reader(scheme).isEmpty()));
        return Stream.concat(installed, absent)
                .sorted(Comparator.comparing(ReaderStatus::name))
                .toList();
    }

    @Override
    public List<StoreStatus> stores() {
        return stores.all().stream().map(Store::status).toList();
    }

    @Override
    public StoreStatus status(String store) {
        return stores.get(store).status();
    }

    @Override
    public void create(String store, Map<String, String> settings) {
        stores.create(store, settings);
    }

    @Override
    public boolean put(String store, Map<String, String> settings) {
        return stores.configure(store, settings, true);
    }

    @Override
    public void update(String store, Map<String, String> changes) {
        stores.get(store);
        stores.configure(store, changes, false);
    }

    @Override
    public void start(String store) {
        stores.setStopped(store, false);
    }

    @Override
    public void stop(String store) {
        stores.setStopped(store, true);
    }

    @Override
    public void reposition(String store, String target) {
        stores.reposition(store, target.strip());
    }

    @Override
    public List<String> delete(String store, boolean purge) {
        return stores.delete(store, purge);
    }

    @Override
    public RecordStream read(String store, ReadRequest request) {
        return Reads.open(stores.get(store).log(), request, stores.services());
    }

    @Override
    public SortedMap<String, Long> consumers(String store) {
        return stores.get(store).log().consumers();
    }

    @Override
    public long consumerOffset(String store, String consumer) {
        return Optional.ofNullable(consumers(store).get(consumer)).orElseThrow(() -> Reads.unknownConsumer(consumer));
    }

    @Override
    public void putConsumer(String store, String consumer, long offset, @Nullable String logId) {
        ChangeLog log = stores.get(store).log();
        if (!CONSUMER_ID.matcher(consumer).matches()) {
            throw CisternException.invalid(
                    "That cannot be a consumer's id", "Use 1 to 128 letters, digits and _ . @ -");
        }
        if (offset < 0) {
            throw CisternException.invalid(
                    "An offset cannot be negative", "Give the next offset that the consumer wants");
        }
        Reads.checkLogId(log, logId);
        log.putConsumer(consumer, offset);
    }

    @Override
    public void deleteConsumer(String store, String consumer) {
        if (!stores.get(store).log().removeConsumer(consumer)) {
            throw Reads.unknownConsumer(consumer);
        }
    }
}
