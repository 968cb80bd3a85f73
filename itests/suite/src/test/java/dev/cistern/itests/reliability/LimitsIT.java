package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests transactions and values that do not fit in a heap of 256 MB. */
class LimitsIT {
    private static final String MYSQL = "mysql";
    private static final String POSTGRES = "postgres";
    private static final int MB = 1 << 20;

    /**
     * Just below the row limit, which is 1/14 of the usable heap. With -Xmx256M, every collector leaves at least 224
     * MB.
     */
    static final int LARGEST_VALUE_BYTES = 16 * MB - MB / 16;

    private static final int OPEN_TRANSACTIONS = 10_000;
    private static final int ROWS_PER_TRANSACTION = 40;

    private final List<AutoCloseable> resources = new ArrayList<>();

    @AfterEach
    void closeResources() throws Exception {
        Collections.reverse(resources);
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {MYSQL, POSTGRES})
    @Tag("slow")
    void valuesJustBelowTheLimitArriveWholeAndDoNotStayInMemory(String kind) {
        Installation cistern = Installation.shared();
        BulkTable table = new BulkTable(sharedServer(kind), "limits").create(0);
        StoreClient store = closeLater(cistern.api().store("limits")).create(table.storeSettings());
        double before = new ProcessStats(cistern).liveHeapMegabytes();

        table.source().execute(table.insert(0, 3, LARGEST_VALUE_BYTES), table.insert(3, 1, LARGEST_VALUE_BYTES));

        table.assertArrives(store, IntStream.range(0, 4), 2);
        assertThat(new ProcessStats(cistern).liveHeapMegabytes()).isLessThan(before + 1.5 * LARGEST_VALUE_BYTES / MB);
    }

    @Test
    void aValueBeyondTheLimitStopsOnlyItsStoreUntilItsTableIsExcluded() {
        Installation cistern = Installation.shared();
        BulkTable table = new BulkTable(sharedServer(POSTGRES), "limits").create(0);
        BulkTable other = new BulkTable(table.source(), "limits_other").create(0);
        StoreClient store = closeLater(cistern.api().store("limits")).create(table.storeSettings());
        StoreClient neighbour = closeLater(cistern.api().store("limits-other")).create(other.storeSettings());

        table.source().execute(table.insert(0, 1, 100 * MB), other.insert(0, 5, 64));

        assertThat(store.awaitState("FAILED"))
                .contains(
                        "limits.bulk takes over 100 MB",
                        "this heap allows",
                        "Raise JAVA_MAX_MEM to",
                        "exclude its table");
        other.assertArrives(neighbour, IntStream.range(0, 5), 1);

        store.send("PATCH", "", Map.of("exclude", table.name())).ok();
        store.start();
        table.source().execute("INSERT INTO limits.numbers VALUES (-1)");
        Await.until("the next row", () -> !store.records("insert").isEmpty());
        assertThat(store.records("insert"))
                .extracting(row -> row.get("after").toString())
                .containsExactly("{\"n\":-1}");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {MYSQL, POSTGRES})
    void aValueOf100MbArrivesOnceTheHeapIsRaisedAsTheErrorAdvises(String kind) throws IOException {
        BulkTable table = new BulkTable(ownServer(kind), "limits").create(0);
        Installation cistern = ownInstallation();
        StoreClient store = cistern.api().store("limits").create(table.storeSettings());

        table.source().execute(table.insert(0, 1, 100 * MB), table.insert(1, 1, 64));

        String error = store.awaitState("FAILED");
        Matcher advice = Pattern.compile("Raise JAVA_MAX_MEM to (\\d+M)").matcher(error);
        assertThat(advice.find()).as(error).isTrue();
        String settings = cistern.read("bin/setenv");
        restartWith(cistern, "JAVA_MAX_MEM=" + advice.group(1) + "\n" + settings);
        long startNanos = System.nanoTime();
        table.assertArrives(store, IntStream.range(0, 2), 2);
        printUsage(kind + ", a value of 100 MB after \"" + error + "\"", startNanos, cistern);

        restartWith(cistern, settings);
        store.awaitRunning();
        assertThat(store.get("/records").body().lines())
                .last()
                .asString()
                .contains("does not fit the heap", "Raise JAVA_MAX_MEM");
        assertThat(store.get("/records?from=3").ok().lines())
                .extracting(line -> line.get("op").asText())
                .containsExactly("begin", "insert", "commit", "end");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {MYSQL, POSTGRES})
    void aTransactionOf2GbArrivesWhole(String kind) {
        int statements = 2100;
        BulkTable table = new BulkTable(ownServer(kind), "limits").create(0);
        Installation cistern = ownInstallation();
        Map<String, String> settings = table.storeSettings();
        // The rows are repetitive, so compression would shrink them to almost nothing.
        settings.put("compression", "none");
        StoreClient store = cistern.api().store("limits").create(settings);
        store.stop();
        Stream<String> inserts = IntStream.range(0, statements)
                .mapToObj(i -> table.insert(i * BulkTable.MAX_ROWS, BulkTable.MAX_ROWS, 1024));
        run(table, Stream.concat(Stream.concat(Stream.of("BEGIN"), inserts), Stream.of("COMMIT")));

        long startNanos = System.nanoTime();
        store.start();
        while (store.nextOffset() == 0) {
            store.awaitRunning();
            Await.pause(Duration.ofMillis(200));
        }
        printUsage(kind + ", a transaction of 2 GB, stored", startNanos, cistern);

        table.assertArrives(store, IntStream.range(0, statements * BulkTable.MAX_ROWS), 1);
        assertThat(store.status().get("bytes").asLong()).isGreaterThan(2048L * MB);
        printUsage(kind + ", a transaction of 2 GB, read and checked too", startNanos, cistern);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {MYSQL, POSTGRES})
    void tenThousandOpenTransactionsArriveInCommitOrderAcrossAKill(String kind) {
        BulkTable table = new BulkTable(ownServer(kind), "limits").create(60);
        Installation cistern = ownInstallation();
        StoreClient store = cistern.api().store("limits").create(table.storeSettings());

        long startNanos = System.nanoTime();
        run(table, IntStream.range(0, OPEN_TRANSACTIONS).boxed().flatMap(id -> prepare(table, id)));
        Await.until("all to be open", () -> {
            store.awaitRunning();
            return store.get("/transactions").ok().json().size() == OPEN_TRANSACTIONS;
        });
        assertThat(store.get("/transactions")
                        .json()
                        .valueStream()
                        .mapToLong(open -> open.get("bytes").asLong())
                        .sum())
                .isGreaterThan(2 * 256L * MB);
        assertThat(store.nextOffset()).isZero();
        double live = new ProcessStats(cistern).liveHeapMegabytes();
        printUsage("%s, 10,000 transactions open in %.0f MB of live heap".formatted(kind, live), startNanos, cistern);

        List<Integer> order =
                new ArrayList<>(IntStream.range(0, OPEN_TRANSACTIONS).boxed().toList());
        Collections.shuffle(order, new Random(1));
        run(table, order.subList(0, OPEN_TRANSACTIONS / 2).stream().map(id -> commitOrRollBack(table, id)));
        store.awaitStatus("some commits", status -> status.get("nextOffset").asLong() > 0);
        cistern.kill();
        cistern.start();
        startNanos = System.nanoTime();
        run(
                table,
                order.subList(OPEN_TRANSACTIONS / 2, OPEN_TRANSACTIONS).stream()
                        .map(id -> commitOrRollBack(table, id)));

        List<Integer> committed = order.stream().filter(LimitsIT::commits).toList();
        table.assertArrives(
                store,
                committed.stream()
                        .flatMapToInt(
                                id -> IntStream.range(id * ROWS_PER_TRANSACTION, (id + 1) * ROWS_PER_TRANSACTION)),
                committed.size());
        Await.until(
                "none to be open", () -> store.get("/transactions").ok().json().isEmpty());
        printUsage(kind + ", 10,000 transactions decided, read and checked after a kill", startNanos, cistern);
    }

    /**
     * The reader scans the binlog for DDL once for all prepared transactions, so each transaction must consider only
     * the DDL after its own rows.
     */
    @Test
    void xaTransactionsThatAreReadAgainMayHaveDdlBetweenThem() {
        BulkTable table = new BulkTable(sharedServer(MYSQL), "limits").create(0);
        run(table, Stream.of("XA START 'old'", "DELETE FROM limits.numbers", "XA END 'old'", "XA PREPARE 'old'"));
        BulkTable other = new BulkTable(table.source(), "limits_other").create(0);
        run(other, prepare(other, 1));
        StoreClient store =
                closeLater(Installation.shared().api().store("limits")).create(other.storeSettings());

        run(table, Stream.of("XA COMMIT 'old'", commitOrRollBack(other, 1)));

        other.assertArrives(store, IntStream.range(ROWS_PER_TRANSACTION, 2 * ROWS_PER_TRANSACTION), 1);
    }

    /**
     * Returns statements that prepare a transaction. It is larger than logical_decoding_work_mem, so PostgreSQL streams
     * it before the commit.
     */
    private static Stream<String> prepare(BulkTable table, int id) {
        String insert = table.insert(id * ROWS_PER_TRANSACTION, ROWS_PER_TRANSACTION, 1664);
        String name = " 'x" + id + "'";
        return table.isMySql()
                ? Stream.of("XA START" + name, insert, "XA END" + name, "XA PREPARE" + name)
                : Stream.of("BEGIN", insert, "PREPARE TRANSACTION" + name);
    }

    private static boolean commits(int id) {
        return id % 3 != 0;
    }

    private static String commitOrRollBack(BulkTable table, int id) {
        return (table.isMySql() ? "XA %s 'x%d'" : "%s PREPARED 'x%d'")
                .formatted(commits(id) ? "COMMIT" : "ROLLBACK", id);
    }

    private static void run(BulkTable table, Stream<String> statements) {
        table.source().execute(statements.toArray(String[]::new));
    }

    private static void restartWith(Installation cistern, String settings) throws IOException {
        cistern.stop();
        Files.writeString(cistern.home().resolve("bin/setenv"), settings);
        cistern.start();
    }

    private static void printUsage(String what, long startNanos, Installation cistern) {
        System.out.printf(
                "%s: %.1f s, at most %d MB resident%n",
                what, (System.nanoTime() - startNanos) / 1e9, new ProcessStats(cistern).peakResidentMegabytes());
    }

    private static Database sharedServer(String kind) {
        return kind.equals(MYSQL)
                ? MySqlServer.withGtids().client()
                : PostgresServer.shared(18).client();
    }

    private Database ownServer(String kind) {
        if (kind.equals(MYSQL)) {
            List<String> options = List.of("--max-allowed-packet=1G", "--transaction-isolation=READ-COMMITTED");
            return closeLater(new MySqlServer("mysql-limits", options)).client();
        }
        List<String> options = List.of(
                "--logical_decoding_work_mem=64kB", "--max_prepared_transactions=" + OPEN_TRANSACTIONS, "--fsync=off");
        return closeLater(new PostgresServer("postgres-limits", 18, options)).client();
    }

    private Installation ownInstallation() {
        Installation cistern = new Installation("cistern-limits", Map.of("JAVA_MAX_MEM", "256M")).optimised();
        closeLater(() -> Workspace.delete(cistern.home().resolve("stores")));
        return closeLater(cistern).start();
    }

    private <T extends AutoCloseable> T closeLater(T resource) {
        resources.add(resource);
        return resource;
    }
}
