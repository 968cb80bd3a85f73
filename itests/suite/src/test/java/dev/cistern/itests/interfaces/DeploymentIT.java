package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.itests.copies.TableContents;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests an installation that keeps everything in {@code CISTERN_BASE}: its upgrade, and the container image's layout without an engine. */
@Tag("slow")
class DeploymentIT {
    private static final String SHOP = "deployed";

    private final MySql mysql = MySqlServer.plain().client();
    private final Path base = Workspace.scratch("base");
    private final Map<String, String> variables =
            new HashMap<>(Map.of("CISTERN_BASE", base.toString(), "CISTERN_ADMIN_PASSWORD", "deployed"));

    @BeforeEach
    void emptySource() {
        mysql.recreate(SHOP);
    }

    @Test
    void anUpgradeKeepsStoresFeaturesAndEditsAndTakesNewDefaults() throws IOException {
        try (Installation old =
                        new Installation("cistern-old", variables).start().withSink("kafka");
                Installation next = new Installation("cistern-new", variables)) {
            old.api().store(SHOP).create(mysql.storeSettings(SHOP)).awaitMarker(mysql, SHOP);
            old.api()
                    .send("DELETE", "/api/v1/features/cistern-reader-postgres", null)
                    .ok();
            Files.writeString(base.resolve("etc/org.ops4j.pax.web.cfg"), "# edited\n", StandardOpenOption.APPEND);
            for (String changed : List.of("startup.properties", "branding.properties", "org.ops4j.pax.web.cfg")) {
                next.append("lib/defaults/" + changed, "# new release");
            }
            assertThat(Workspace.attempt(next.command("karaf", "daemon"), "").output())
                    .contains("Stop it first");
            old.stop();
            Workspace.delete(old.home().resolve("system"));

            try (StoreClient store = next.start().api().store(SHOP)) {
                store.assertReplayEqualsSelect(mysql, SHOP);
                Await.value(
                        "the features",
                        () -> next.shell("feature:list --required"),
                        listed -> listed.contains("cistern-sink-kafka") && !listed.contains("cistern-reader-postgres"));
            }
            assertThat(base.resolve("etc/branding.properties")).content().contains("# new release");
            assertThat(base.resolve("etc/org.ops4j.pax.web.cfg")).content().contains("# edited");
            assertThat(next.read("console.log")).containsOnlyOnce("was kept").contains("org.ops4j.pax.web.cfg.new");
        }
    }

    @Test
    void theEntryPointRunsAsAnotherUserFromAReadOnlyInstallation() throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "needs root, to become another user");
        String dockerfile = Files.readString(Workspace.root().resolve("karaf-distribution/Dockerfile"));
        String user = firstGroup("USER (\\d+)", dockerfile);
        Path mounted = Workspace.scratch("mounted");
        mysql.recreate("deployed_copy");
        Map<String, String> copy = CopyTarget.settings(mysql, "deployed_copy", mysql.port());
        copy.put("store", SHOP);
        Files.writeString(mounted.resolve("cistern.sink-copy.cfg"), textOf(copy));
        Files.writeString(
                mounted.resolve("users.properties"),
                Files.readString(Workspace.root().resolve("config/users.properties")) + "billing = pw,viewer\n");
        Files.writeString(Files.createDirectory(mounted.resolve("secrets")).resolve("source"), MySql.PASSWORD);
        Map<String, String> source = mysql.storeSettings(SHOP);
        source.put("password", "$[secret:source]");
        variables.putAll(Map.of(
                "CISTERN_CONFIG",
                mounted.toString(),
                "CISTERN_FEATURES",
                "cistern-sink-jdbc",
                "CISTERN_STORE_DEPLOYED",
                textOf(source),
                "HOME",
                base.toString()));
        Workspace.run(new ProcessBuilder("chown", user, base.toString()), "");

        try (Installation image = new Installation("cistern-image", variables)) {
            ProcessBuilder entryPoint =
                    asUser(user, image.command(firstGroup("ENTRYPOINT \\[\"/opt/cistern/bin/(\\w+)", dockerfile)));
            ProcessBuilder healthCheck = image.command("unused")
                    .command("sh", "-c", firstGroup("HEALTHCHECK .*\"-c\", \"(.*)\"]", dockerfile));
            assertThat(Workspace.attempt(healthCheck, "").exitCode()).isNotZero();
            Path output = base.resolveSibling("container.log");
            for (int start = 0; start < 2; start++) {
                Files.deleteIfExists(output);
                Process container = Workspace.spawn(entryPoint, output);
                try {
                    Await.until(
                            "the health check",
                            () -> Workspace.attempt(healthCheck, "").exitCode() == 0);
                    assertServes(image);
                    assertThat(Workspace.run(asUser(user, image.command("client", "cdc:list")), ""))
                            .contains("RUNNING");
                    container.destroy();
                    assertThat(container.onExit().join().exitValue()).isZero();
                } finally {
                    Workspace.kill(container);
                }
                assertThat(output)
                        .content()
                        .contains("Store deployed is RUNNING")
                        .doesNotContain("ERROR", "Exception", "denied", MySql.PASSWORD);
            }
        }
    }

    private void assertServes(Installation image) {
        StoreClient store = image.api().store(SHOP);
        store.awaitRunning();
        store.assertReplayEqualsSelect(mysql, SHOP);
        TableContents.awaitEqual(
                mysql, SHOP, mysql, "deployed_copy", image.api().sink("copy"));
        assertThat(store.send("PATCH", "", Map.of("retention.time", "1d")).detail())
                .contains("is declared elsewhere");
        assertThat(image.api().sink("copy").send("DELETE", "", null).detail()).contains("is declared elsewhere");
        image.api("billing", "pw").store(SHOP).status();
    }

    /** The capability lets the user read the workspace, which may be under root's home. It allows no writes. */
    private static ProcessBuilder asUser(String id, ProcessBuilder command) {
        command.command()
                .addAll(
                        0,
                        List.of(
                                "setpriv",
                                "--reuid=" + id,
                                "--regid=" + id,
                                "--clear-groups",
                                "--securebits=+no_setuid_fixup",
                                "--inh-caps=+dac_read_search",
                                "--ambient-caps=+dac_read_search"));
        return command;
    }

    private static String textOf(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(entry -> entry.getKey() + " = " + entry.getValue() + "\n")
                .collect(Collectors.joining());
    }

    private static String firstGroup(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
