package dev.cistern.itests.container;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.ops4j.pax.exam.CoreOptions.mavenBundle;
import static org.ops4j.pax.exam.CoreOptions.systemProperty;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.StoreState;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.WriteLoad;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.runtime.ObjectMethods;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.apache.karaf.features.FeaturesService;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.OptionUtils;
import org.ops4j.pax.exam.junit.PaxExam;
import org.ops4j.pax.exam.spi.reactors.ExamReactorStrategy;
import org.ops4j.pax.exam.spi.reactors.PerClass;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.BundleListener;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.framework.wiring.FrameworkWiring;
import org.postgresql.util.DriverInfo;

/**
 * Updates, uninstalls and installs bundles under load, inside the built archive, with a MySQL and a PostgreSQL store.
 */
@RunWith(PaxExam.class)
@ExamReactorStrategy(PerClass.class)
public class HotDeploymentIT {
    private static final String MYSQL_PORT = "cistern.test.mysql.port";
    private static final String POSTGRES_PORT = "cistern.test.postgres.port";
    private static final String NAMESPACE = "hot";

    @Inject
    private Administration admin;

    @Inject
    private BundleContext context;

    private final Map<String, Database> sources = new LinkedHashMap<>();

    @Configuration
    public Option[] configuration() {
        return OptionUtils.combine(
                ExamOptions.archive(),
                // The write load uses this driver too, so it must stay installed when the reader is uninstalled.
                mavenBundle("org.postgresql", "postgresql", DriverInfo.DRIVER_VERSION),
                systemProperty(MYSQL_PORT)
                        .value(String.valueOf(MySqlServer.withGtids().client().port())),
                systemProperty(POSTGRES_PORT)
                        .value(String.valueOf(PostgresServer.shared(18).client().port())));
    }

    @Before
    public void createStores() {
        sources.put("mysql", new MySql(Integer.getInteger(MYSQL_PORT)));
        sources.put("postgres", new Postgres(Integer.getInteger(POSTGRES_PORT), Postgres.USER));
        sources.forEach((store, source) -> {
            source.recreate(NAMESPACE);
            WriteLoad.createTables(source, NAMESPACE);
            admin.create(store, source.storeSettings(NAMESPACE));
        });
        awaitRunning();
    }

    @After
    public void purgeStores() {
        sources.keySet().forEach(store -> admin.delete(store, true));
    }

    @Test
    public void everyBundleIsUpdatedUnderLoadAndLeaksNoClassLoader() throws Exception {
        underLoad(() -> {
            for (String name :
                    List.of("reader.mysql", "reader.postgres", "filter", "transactions", "storage.mvstore")) {
                Bundle bundle = bundle(name);
                WeakReference<ClassLoader> oldLoader = loaderOf(bundle);
                bundle.update();
                context.getBundle(0).adapt(FrameworkWiring.class).refreshBundles(List.of(bundle));
                awaitCollected(name, oldLoader);
                awaitRunning();
            }
        });
    }

    @Test
    public void aReaderIsReinstalledWithoutDisturbingTheOtherStore() throws Exception {
        underLoad(() -> {
            reinstallReader(
                    "postgres", "mysql", "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'cistern'");
            reinstallReader(
                    "mysql", "postgres", "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE USER = 'cdc'");
        });
    }

    /** Karaf replaces this service when its settings arrive during the boot, so an injected one may have stopped. */
    private FeaturesService features() {
        return context.getService(Await.value(
                "the features service",
                () -> context.getServiceReference(FeaturesService.class),
                found -> found != null));
    }

    private void reinstallReader(String leaving, String staying, String connections) throws Exception {
        Set<String> disturbed = ConcurrentHashMap.newKeySet();
        BundleListener listener = event -> {
            if (event.getType() == BundleEvent.STOPPED || event.getType() == BundleEvent.UNRESOLVED) {
                disturbed.add(event.getBundle().getSymbolicName());
            }
        };
        Set<Thread> untouched = threadsOf(staying);
        WeakReference<ClassLoader> oldLoader = loaderOf(bundle("reader." + leaving));
        context.addBundleListener(listener);
        try {
            features().uninstallFeature("cistern-reader-" + leaving);
            assertEquals(StoreState.WAITING, admin.status(leaving).state());
            assertTrue(admin.status(leaving).error().contains("feature:install cistern-reader-" + leaving));
            assertEquals(Set.of(), threadsOf(leaving));
            Await.value(
                    "its connections to end",
                    () -> sources.get(leaving).query(connections),
                    List.of(List.of("0"))::equals);
            awaitCollected(leaving, oldLoader);
            long reached = admin.status(staying).nextOffset();
            Await.until("the other store to go on", () -> admin.status(staying).nextOffset() > reached);
            features().installFeature("cistern-reader-" + leaving);
            awaitRunning();
        } finally {
            context.removeBundleListener(listener);
        }
        assertEquals(2, untouched.size());
        assertEquals(untouched, threadsOf(staying));
        assertEquals(Set.of("dev.cistern.reader." + leaving), disturbed);
    }

    /** A test step that may throw the checked exceptions of Karaf's services. */
    private interface Work {
        void run() throws Exception;
    }

    private void underLoad(Work work) throws Exception {
        try (WriteLoad one = new WriteLoad(sources.get("mysql"), NAMESPACE, 3);
                WriteLoad other = new WriteLoad(sources.get("postgres"), NAMESPACE, 4)) {
            one.awaitCommits(50);
            work.run();
            other.awaitCommits(50);
        }
        sources.forEach((store, source) -> {
            new ContainerStore(admin, store).assertReplayEqualsSelect(source, NAMESPACE);
            long counted = admin.tableCounts(store).stream()
                    .mapToLong(table -> table.inserts() - table.deletes())
                    .sum();
            assertEquals(source.select(NAMESPACE, "ledger").size() + 1, counted);
        });
    }

    private void awaitRunning() {
        sources.keySet().forEach(store -> new ContainerStore(admin, store).awaitState(StoreState.RUNNING));
    }

    private Bundle bundle(String name) {
        return Stream.of(context.getBundles())
                .filter(bundle -> ("dev.cistern." + name).equals(bundle.getSymbolicName()))
                .findAny()
                .orElseThrow();
    }

    private static WeakReference<ClassLoader> loaderOf(Bundle bundle) {
        return new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader());
    }

    private static void awaitCollected(String name, WeakReference<ClassLoader> loader) {
        Await.until("the class loader of " + name + " to go", () -> {
            displaceLastLinkedRecord();
            System.gc();
            return loader.get() == null;
        });
    }

    /** A record class for the JDK to pin in place of one from the bundle under test. */
    private record Decoy(String text) {}

    /**
     * JDK 17 keeps a reference to the last record class whose equals, hashCode or toString it linked, which would keep
     * that class's loader alive. Linking another record class releases it.
     */
    private static void displaceLastLinkedRecord() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle text = lookup.findGetter(Decoy.class, "text", String.class);
            for (String method : List.of("equals", "hashCode", "toString")) {
                ObjectMethods.bootstrap(lookup, method, MethodHandle.class, Decoy.class, "text", text);
            }
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    private static Set<Thread> threadsOf(String store) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("cistern-(capture|commit)-" + store))
                .collect(Collectors.toSet());
    }
}
