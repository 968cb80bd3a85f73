package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests what automation relies on: exit codes, conditional updates, and the handling of passwords. */
class ScriptsIT {
    private static final Installation CISTERN = Installation.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();

    /** From {@code openssl passwd -6 -salt saltsalt hunter2}. */
    private static final String HASH =
            "$6$saltsalt$8iYtNHxjWRl.NF6oNZ5tF.iKFlQREaXBLlSmZKP6dy9l5z3vsooWNW0/GZ6Nej73/TFug6pIPSqbJoCT6dfnj.";

    private final StoreClient store = CISTERN.api().store("scripted");

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void aCommandCanBePassedAsArgumentsAndExitsWithOneIfTheStoreFails() {
        Workspace.Outcome created = client("cdc:create", "scripted", MYSQL.url(), "user=cdc", "password=wrong");
        assertThat(created.output()).contains("scripted is FAILED", "refused the login");
        assertThat(created.exitCode()).isEqualTo(1);

        Workspace.Outcome started = client("cdc:start scripted --json");
        assertThat(Api.parse(started.output()).get("state").asText()).isEqualTo("FAILED");
        assertThat(started.exitCode()).isEqualTo(1);

        assertThat(client("cdc:delete", "scripted", "--purge").exitCode()).isZero();
        assertThat(store.get("").status()).isEqualTo(404);
    }

    @Test
    void aTypedPasswordStaysOutOfTheHistory() {
        Workspace.attempt(CISTERN.command("client"), """
                cdc:readers
                cdc:set nothing password=hunter2
                cdc:set nothing PassWord=hunter2
                cdc:set nothing 'url=db2://db/x?pwd=hunter2'
                cdc:set nothing url=mysql://cdc:hunter2@db
                cdc:set nothing ssl.key.passphrase=hunter2
                logout
                """);
        assertThat(Await.value(
                        "the history", () -> CISTERN.read("data/shell.history"), history -> history.contains("logout")))
                .contains("cdc:readers")
                .doesNotContain("hunter2");
    }

    @Test
    void aStaleReplacementIsRefused() {
        MYSQL.recreate("scripted");
        Map<String, String> settings = MYSQL.storeSettings("scripted");
        String seen =
                store.create(settings).get("").headers().firstValue("ETag").orElseThrow();
        store.api()
                .send("PATCH", store.path(), Map.of("exclude.columns", "*.*.ssn"), "If-Match", seen)
                .ok();
        assertThat(store.api()
                        .send("PUT", store.path(), settings, "If-Match", seen)
                        .status())
                .isEqualTo(412);
        assertThat(store.status().get("settings").has("exclude.columns")).isTrue();
    }

    @Test
    void aHashedPasswordLogsInAndGuessingIsSlowed() {
        CISTERN.append("etc/users.properties", "hashed = " + HASH + ",viewer");
        assertThat(statusFor("hunter2")).isEqualTo(200);
        assertThat(statusFor(HASH)).isEqualTo(401);
        assertThat(IntStream.range(0, 12).map(guess -> statusFor("guess" + guess)))
                .contains(429);
        assertThat(CISTERN.api().send("GET", Api.STORES, null).status())
                .as("another user")
                .isEqualTo(200);
    }

    @Test
    @Tag("slow")
    void aHostWithAnUnderscoreIsReachedOverTls() throws IOException {
        Path hosts = Files.writeString(Workspace.scratch("hosts").resolve("hosts"), "127.0.0.1 localhost mysql_db\n");
        try (Installation own =
                new Installation("cistern-hosts", Map.of("EXTRA_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts)).start()) {
            MYSQL.recreate("scripted");
            Map<String, String> settings = MYSQL.storeSettings("scripted");
            settings.put("url", "mysql://mysql_db:" + MYSQL.port());
            own.api().store("compose").create(settings).assertReplayEqualsSelect(MYSQL, "scripted");
        }
    }

    private static int statusFor(String password) {
        return CISTERN.api("hashed", password).send("GET", Api.STORES, null).status();
    }

    private static Workspace.Outcome client(String... arguments) {
        return Workspace.attempt(CISTERN.command("client", arguments), "");
    }
}
