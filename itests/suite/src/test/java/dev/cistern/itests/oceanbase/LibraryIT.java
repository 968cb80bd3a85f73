package dev.cistern.itests.oceanbase;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.history.ModelVerifier;
import dev.cistern.itests.history.RandomHistory;
import dev.cistern.itests.history.SqlEndpoint;
import dev.cistern.itests.history.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the process in which a store runs libobcdc, with a stand-in for that library. */
class LibraryIT {
    private final OceanBaseStandIn tenant = new OceanBaseStandIn(7);
    private final Installation cistern = Installation.shared().withReader("oceanbase");

    @AfterEach
    void close() throws IOException, SQLException {
        tenant.close();
    }

    @Test
    void aStoreWaitsForTheCommandThatTheCheckPrints(@TempDir Path folder) throws IOException {
        Path drivers = Files.createDirectory(folder.resolve("the user's drivers"));
        Files.copy(SqlEndpoint.driverFolder().resolve("stand-in.jar"), drivers.resolve("stand-in.jar"));
        Map<String, String> settings = StandInLibrary.withLibrary(tenant.storeSettings("shop"));
        settings.put("driver.folder", drivers.toString());
        try (StoreClient store = cistern.api().store("unbuilt")) {
            assertThat(store.put(settings).awaitState("RETRYING")).contains("has not been built", "cdc:check");
            Workspace.run(new ProcessBuilder("sh", "-c", StandInLibrary.buildCommand(settings)), "");
            assertThat(cistern.api()
                            .send("POST", "/api/v1/check", settings)
                            .ok()
                            .body())
                    .contains("\"ready\":true", "through libobcdc");
            store.awaitRunning();
        }
    }

    @Test
    void aKillOfEitherChildLosesNothingAndNothingIsLeftBehind() throws SQLException {
        tenant.throughLibrary = true;
        List<ProcessHandle> started = new ArrayList<>();
        List<Path> folders = new ArrayList<>();
        try (StoreClient store = cistern.api().store("pulled").create(tenant.storeSettings(RandomHistory.NAMESPACE))) {
            try (RandomHistory history = new RandomHistory(tenant, 7, RandomHistory.ColumnChanges.ADD_AND_DROP)) {
                for (int victim = 0; victim < 3; victim++) {
                    List<ProcessHandle> children = awaitChildren(cistern, started);
                    started.addAll(children);
                    folders.add(folderOf(children.get(0)));
                    history.play(300);
                    if (victim < 2) {
                        children.get(victim).destroyForcibly();
                    }
                }
            }
            store.caughtUp(tenant, RandomHistory.NAMESPACE);
            new ModelVerifier(tenant.model(), 0, table -> true).assertMatches(store.records());
        }
        awaitGone(started, folders);
    }

    @Test
    @Tag("slow")
    void aKillOfCisternEndsTheChildrenAndDeletesTheirFolder() throws IOException {
        tenant.throughLibrary = true;
        try (Installation killed =
                new Installation("cistern-obcdc", Map.of()).start().withReader("oceanbase")) {
            killed.api().store("pulled").create(tenant.storeSettings("shop"));
            List<ProcessHandle> children = awaitChildren(killed, List.of());
            Path folder = folderOf(children.get(0));
            assertThat(Files.getPosixFilePermissions(folder))
                    .allMatch(permission -> permission.name().startsWith("OWNER"));
            for (String file : List.of("cmdline", "environ")) {
                assertThat(Files.readString(Path.of("/proc/" + children.get(1).pid(), file)))
                        .doesNotContain(StandIn.PASSWORD);
            }
            killed.process().destroyForcibly();
            awaitGone(children, List.of(folder));
        }
    }

    @Test
    void aSilentLibraryIsStartedAgainAndItsErrorsAreShown() {
        tenant.throughLibrary = true;
        Map<String, String> settings = tenant.storeSettings("shop");
        settings.putAll(Map.of("idle.timeout", "1s", "library.options", "memory_limit=4G"));
        try (StoreClient store = cistern.api().store("silent").create(settings)) {
            assertThat(tenant.subscriptions.get(tenant.subscriptions.size() - 1))
                    .containsEntry("memory_limit", "4G")
                    .containsEntry("tb_white_list", "sales.*.*");
            tenant.oldestMicros = Long.MAX_VALUE;
            tenant.silent = true;
            assertThat(store.awaitState("RETRYING")).contains("fallen silent");
            store.awaitStatus(
                    "the library's error",
                    status -> status.path("error").asText().contains("The log cannot be fetched (error -4233)"));
        }
    }

    /** Returns the supervising child, and its own child that runs the library. */
    private static List<ProcessHandle> awaitChildren(Installation parent, List<ProcessHandle> earlier) {
        return Await.value(
                "the library's processes",
                () -> parent.process()
                        .children()
                        .filter(child ->
                                child.info().command().orElse("").contains("obcdc-reader") && !earlier.contains(child))
                        .flatMap(child -> Stream.concat(Stream.of(child), child.children()))
                        .toList(),
                children -> children.size() == 2
                        && Files.exists(folderOf(children.get(0)).resolve("etc/libobcdc.conf")));
    }

    private static Path folderOf(ProcessHandle child) {
        return Path.of(child.info().arguments().orElseThrow()[0]);
    }

    /** An ended process that nobody has waited for still counts as alive, but has no command. */
    private static void awaitGone(List<ProcessHandle> processes, List<Path> folders) {
        Await.until(
                "the processes to end",
                () -> processes.stream()
                        .allMatch(process -> process.info().command().isEmpty()));
        Await.until("the folders to go", () -> folders.stream().noneMatch(Files::exists));
    }
}
