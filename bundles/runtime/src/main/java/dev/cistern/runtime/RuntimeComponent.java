package dev.cistern.runtime;

import static java.util.Objects.requireNonNullElse;
import static org.osgi.service.component.annotations.ReferenceCardinality.MULTIPLE;
import static org.osgi.service.component.annotations.ReferencePolicy.DYNAMIC;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.Deployment;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.cluster.ClusterProvider;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.rows.RowStorage;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.LogStorage;
import dev.cistern.api.transaction.TransactionEngine;
import dev.cistern.common.threads.PeriodicTask;
import dev.cistern.runtime.cluster.ClusteredAdministration;
import dev.cistern.runtime.cluster.RuntimeNode;
import dev.cistern.runtime.config.EtcFolder;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.services.Membership;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.sink.Sinks;
import dev.cistern.runtime.store.Stores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.bundle.Capability;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects the stores and sinks to the container. Every reference is optional and dynamic, so a bundle that starts or
 * stops affects only the stores and sinks that use it.
 */
@Component(immediate = true)
@Capability(namespace = "osgi.service", attribute = "objectClass:List<String>=dev.cistern.api.admin.Administration")
public final class RuntimeComponent {
    private static final Logger LOG = LoggerFactory.getLogger(RuntimeComponent.class);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(500);
    private static final long WORKER_TIMEOUT_SECONDS = 30;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = DYNAMIC)
    private volatile @Nullable Deployment deployment;

    private final BundleContext context;
    private final PluginCatalogue catalogue = catalogueOf(Deployment::readers);
    private final Membership membership;
    private final Stores stores;
    private final Sinks sinks;
    private final Administration local;
    private final ExecutorService workers =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                Thread worker = new Thread(task, "cistern-settings-worker");
                worker.setUncaughtExceptionHandler(
                        (thread, failure) -> LOG.warn("A change of the settings files was not applied", failure));
                return worker;
            });
    private @Nullable PeriodicTask watcher;
    private @Nullable ServiceRegistration<Administration> registration;

    @Activate
    public RuntimeComponent(BundleContext context) {
        this.context = context;
        Path etc = Path.of(context.getProperty("karaf.etc"));
        String configured = requireNonNullElse(System.getenv("CISTERN_DATA"), "");
        Path data = Path.of(context.getProperty("karaf.base"))
                .resolve(configured.isEmpty() ? "stores" : configured)
                .normalize();
        if (data.startsWith(Path.of(context.getProperty("karaf.data")).normalize())) {
            throw CisternException.fatal(
                    "CISTERN_DATA lies inside Karaf's data folder, which 'karaf clean' wipes", "Choose another folder");
        }
        Placeholders placeholders = new Placeholders(System::getenv, etc.resolve("secrets"));
        membership = Membership.of(System.getenv("CISTERN_CLUSTER"), data);
        stores = new Stores(new EtcFolder(etc, membership), data, placeholders, catalogue);
        sinks = new Sinks(stores, placeholders, catalogueOf(Deployment::sinks), System::nanoTime);
        local = new AdministrationService(stores, sinks, catalogue);
    }

    @Activate
    void activate() {
        stores.load();
        sinks.load();
        watcher = new PeriodicTask("cistern-settings", WATCH_INTERVAL, this::pollFiles);
        Administration shown = membership.isClustered() ? new ClusteredAdministration(stores, sinks, local) : local;
        registration = context.registerService(Administration.class, shown, null);
    }

    @Deactivate
    void deactivate() throws InterruptedException {
        if (registration != null) {
            registration.unregister();
        }
        if (watcher != null) {
            watcher.close();
        }
        sinks.close();
        stores.close();
        leaveCluster();
        workers.shutdownNow();
        if (!workers.awaitTermination(WORKER_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            LOG.warn("A call to a source or a target is still running while the runtime stops");
        }
    }

    @Reference(cardinality = MULTIPLE, policy = DYNAMIC, unbind = "remove", service = ReaderProvider.class)
    void addReader(Object reader) {
        add(reader);
    }

    @Reference(cardinality = MULTIPLE, policy = DYNAMIC, unbind = "remove", service = FilterEngine.class)
    void addFilter(Object filter) {
        add(filter);
    }

    @Reference(cardinality = MULTIPLE, policy = DYNAMIC, unbind = "remove", service = TransactionEngine.class)
    void addTransactions(Object transactions) {
        add(transactions);
    }

    @Reference(cardinality = MULTIPLE, policy = DYNAMIC, unbind = "remove", service = LogStorage.class)
    void addStorage(Object storage) {
        add(storage);
    }

    @Reference(cardinality = MULTIPLE, policy = DYNAMIC, unbind = "remove", service = RowStorage.class)
    void addRows(Object rows) {
        add(rows);
    }

    @Reference(cardinality = MULTIPLE, policy = DYNAMIC, unbind = "remove", service = RecordFormat.class)
    void addFormat(Object format) {
        add(format);
    }

    @Reference(cardinality = MULTIPLE, policy = DYNAMIC, unbind = "remove", service = SinkProvider.class)
    void addSink(Object sink) {
        add(sink);
    }

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = DYNAMIC, unbind = "unsetCluster")
    void setCluster(ClusterProvider provider) {
        if (System.getenv("CISTERN_CLUSTER") != null && membership.isClustered()) {
            try {
                membership.started(
                        provider.start(new RuntimeNode(stores, sinks, local, () -> Optional.ofNullable(deployment))));
            } catch (CisternException e) {
                LOG.error("This member cannot join its cluster. {}", e.getMessage(), e);
                membership.stopped(e.as(CisternException.Kind.TRANSIENT));
            }
            stores.updateServices(UnaryOperator.identity());
        }
    }

    void unsetCluster(ClusterProvider unused) {
        leaveCluster();
    }

    void remove(Object service) {
        stores.updateServices(present -> present.without(service));
    }

    private void add(Object service) {
        stores.updateServices(present -> present.with(service));
    }

    /** The stores close their replicas first, which hands them over to other members. */
    private void leaveCluster() {
        membership.running().ifPresent(cluster -> {
            membership.stopped(MissingBundleErrors.cluster());
            stores.updateServices(UnaryOperator.identity());
            cluster.close();
        });
    }

    private PluginCatalogue catalogueOf(Function<Deployment, List<PluginStatus>> kind) {
        return () -> Optional.ofNullable(deployment).map(kind).orElse(List.of());
    }

    private void pollFiles() {
        stores.poll(workers);
        sinks.poll(workers);
    }
}
