package dev.cistern.itests.clients;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the consumers of the docs as they are printed there. */
class ExamplesIT {
    private static final String PAGE = "docs/guides/consumers.md";
    private static final MySql MYSQL = MySqlServer.plain().client();

    @TempDir
    Path folder;

    private int orders;

    @Test
    @Tag("slow")
    void theJavaAndPythonConsumersGoOnAfterACutAndTheirOwnRestart() throws IOException {
        Installation cistern = Installation.shared();
        try (StoreClient store = aShop(cistern);
                Proxy proxy = new Proxy(cistern.api().port())) {
            Files.writeString(
                    folder.resolve("Billing.java"),
                    DocExamples.examples(PAGE, "java", proxy.port()).get(0));
            Files.writeString(
                    folder.resolve("audit.py"),
                    DocExamples.examples(PAGE, "python", proxy.port()).get(0));
            String libraries =
                    Workspace.built("bundles/client", ".jar") + File.pathSeparator + jarOf(JsonFactory.class);
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(
                                    null,
                                    null,
                                    null,
                                    "-cp",
                                    libraries,
                                    folder.resolve("Billing.java").toString()))
                    .isZero();
            for (int life = 0; life < 2; life++) {
                Process java =
                        start(cistern, "billing", java(), "-cp", folder + File.pathSeparator + libraries, "Billing");
                Process python = start(cistern, "audit", "python3", "-u", "audit.py");
                order(store, "billing", "audit");
                proxy.cutAll();
                order(store, "billing", "audit");
                Workspace.kill(java);
                Workspace.kill(python);
            }
            assertEachOrderWasPrintedOnce("billing");
            assertEachOrderWasPrintedOnce("audit");
        }
    }

    @Test
    void theCurlExamplesRead() {
        Installation cistern = Installation.shared();
        try (StoreClient store = aShop(cistern)) {
            order(store);
            String script = String.join(
                    "", DocExamples.examples(PAGE, "sh", cistern.api().port()));
            ProcessBuilder shell =
                    new ProcessBuilder("bash", "-e").directory(cistern.home().toFile());
            assertThat(Workspace.run(shell, script))
                    .contains("\"after\":{\"id\":1,", "{\"op\":\"end\",\"nextOffset\":3}");
            assertThat(store.get("/consumers/billing").json().get("offset").asInt())
                    .isEqualTo(3);
        }
    }

    @Test
    void theQuickStartEndsWithALiveCopy() {
        Installation cistern = Installation.shared();
        Postgres postgres = PostgresServer.shared(18).client();
        MYSQL.recreate("shop");
        MYSQL.execute(
                "CREATE TABLE shop.orders (id INT PRIMARY KEY, total DECIMAL(8,2))",
                "INSERT INTO shop.orders VALUES (1, 9.90)",
                "DROP USER IF EXISTS newcomer");
        List<String> accounts = DocExamples.examples("README.md", "sql", 0);
        // The shared server already has a user named cdc.
        MYSQL.execute(accounts.get(0).replace("cdc", "newcomer").split(";\n"));
        postgres.asSuperuser().execute(accounts.get(1).split(";\n"));
        String script = String.join(
                        "",
                        DocExamples.examples("README.md", "sh", cistern.api().port()))
                .split("bin/start\n", -1)[1]
                .replace("localhost:3306 user=cdc", "127.0.0.1:" + MYSQL.port() + " user=newcomer")
                .replace("localhost:5432", "127.0.0.1:" + postgres.port());

        try (StoreClient store = cistern.api().store("shop");
                SinkClient sink = cistern.api().sink("copy")) {
            ProcessBuilder shell = cistern.command("client")
                    .command("bash", "-e")
                    .directory(cistern.home().toFile());
            DocExamples.assertPrints("README.md", Workspace.run(shell, script));
            MYSQL.execute("INSERT INTO shop.orders VALUES (2, 5)");

            Await.value("both orders", () -> totalOfReports(postgres), "14.90"::equals);
        } finally {
            postgres.asSuperuser().execute("DROP DATABASE reports WITH (FORCE)", "DROP ROLE copier");
        }
    }

    @Test
    @Tag("slow")
    void aPlainMavenProjectConsumesThroughRestartsOfCistern() throws IOException {
        try (Installation cistern = new Installation("cistern-clients", Map.of()).start();
                StoreClient store = aShop(cistern)) {
            Path sources = Files.createDirectories(folder.resolve("src/main/java"));
            Files.writeString(
                    sources.resolve("Billing.java"),
                    DocExamples.examples(PAGE, "java", cistern.api().port()).get(0));
            Files.writeString(
                    folder.resolve("audit.py"),
                    DocExamples.examples(PAGE, "python", cistern.api().port()).get(0));
            String libraries = MavenProject.build(
                    folder, DocExamples.examples(PAGE, "xml", 0).get(0));
            assertThat(libraries.split(File.pathSeparator)).hasSize(3);
            Process java = start(cistern, "billing", java(), "-cp", libraries, "Billing");
            Process python = start(cistern, "audit", "python3", "-u", "audit.py");
            for (Runnable end : List.<Runnable>of(cistern::kill, cistern::stop, cistern::kill)) {
                order(store, "billing", "audit");
                end.run();
                MYSQL.execute("INSERT INTO shop.orders VALUES (" + ++orders + ", 9.90)");
                cistern.start();
            }
            order(store, "billing", "audit");
            Workspace.kill(java);
            Workspace.kill(python);
            assertEachOrderWasPrintedOnce("billing");
            assertEachOrderWasPrintedOnce("audit");
        }
    }

    private static String totalOfReports(Postgres server) {
        try (Connection reports = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:" + server.port() + "/reports", "copier", "secret");
                ResultSet total = reports.createStatement().executeQuery("SELECT sum(total) FROM shop.orders")) {
            total.next();
            return total.getString(1);
        } catch (SQLException e) {
            return e.getMessage();
        }
    }

    private static StoreClient aShop(Installation cistern) {
        MYSQL.recreate("shop");
        MYSQL.execute("CREATE TABLE shop.orders (id INT PRIMARY KEY, total DECIMAL(8,2))");
        return cistern.api().store("shop").create(MYSQL.storeSettings("shop"));
    }

    /** Inserts an order, and waits until the consumers have stored the offset after it. */
    private void order(StoreClient store, String... consumers) {
        MYSQL.execute("INSERT INTO shop.orders VALUES (" + ++orders + ", 9.90)");
        Await.until("the order", () -> store.nextOffset() == 3L * orders);
        for (String consumer : consumers) {
            Await.value(
                    consumer,
                    () -> store.get("/consumers/" + consumer).body()
                            + Files.readString(folder.resolve(consumer + ".log")),
                    seen -> seen.contains("\"offset\":" + 3 * orders));
        }
    }

    private Process start(Installation cistern, String name, String... command) {
        ProcessBuilder program = new ProcessBuilder(command).directory(folder.toFile());
        program.environment()
                .putAll(Map.of(
                        "CISTERN_USER",
                        "admin",
                        "CISTERN_PASSWORD",
                        cistern.api().password()));
        return Workspace.spawn(program, folder.resolve(name + ".log"));
    }

    private void assertEachOrderWasPrintedOnce(String name) throws IOException {
        assertThat(Files.readAllLines(folder.resolve(name + ".log")).stream().filter(line -> line.startsWith("Order")))
                .containsExactlyElementsOf(IntStream.rangeClosed(1, orders)
                        .mapToObj(id -> "Order " + id + " is now 9.90")
                        .toList());
    }

    private static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    private static String jarOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation().getPath();
    }
}
