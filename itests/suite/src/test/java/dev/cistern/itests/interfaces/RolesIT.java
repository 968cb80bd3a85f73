package dev.cistern.itests.interfaces;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests every role against every HTTP route and shell command. */
class RolesIT {
    private static final Installation CISTERN = Installation.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();
    private static final Map<String, String> USERS = Map.of(
            "looker",
            "viewer,ssh",
            "reader",
            "consumer",
            "owner",
            "consumer-guarded",
            "stranger",
            "consumer-other",
            "nobody",
            "manager");

    /** The users other than admin who may call each route. Listed here, not derived from the route table under test. */
    private static final Map<String, String> ALLOWED = Map.of(
            "GET /(health|ready)", "anonymous looker reader owner stranger nobody",
            "GET /api/v1/openapi.json", "looker reader owner stranger",
            "GET (/metrics|/api/v1/(cluster|readers|sink-kinds|sinks(/one)?|stores|stores/guarded(/tables|/transactions)?))",
                    "looker",
            "GET .*/consumers(/one)?", "looker reader owner",
            "GET .*/(records|rows|undo|largest-transactions)|(PUT|DELETE|POST) .*/consumers/one(/seek)?",
                    "reader owner");

    private static final Set<String> VIEWERS_COMMANDS =
            Set.of("cluster", "consumers", "list", "readers", "sinks", "status", "tables", "transactions");

    private static StoreClient store;

    @BeforeAll
    static void storeAndUsers() {
        MYSQL.recreate("guarded");
        store = CISTERN.api().store("guarded").create(MYSQL.storeSettings("guarded"));
        MYSQL.execute("CREATE TABLE guarded.t (note TEXT)", "INSERT INTO guarded.t VALUES ('confidential')");
        store.caughtUp(MYSQL, "guarded");
        USERS.forEach(CISTERN::addUser);
    }

    @AfterAll
    static void purge() {
        store.close();
    }

    @Test
    void eachRouteAdmitsOnlyItsRoles() {
        JsonNode paths = CISTERN.api()
                .send("GET", "/api/v1/openapi.json", null)
                .ok()
                .json()
                .get("paths");
        assertThat(paths).hasSizeGreaterThan(15);
        paths.properties()
                .forEach(path -> path.getValue().fieldNames().forEachRemaining(verb -> {
                    String method = verb.toUpperCase(Locale.ROOT);
                    String target = path.getKey().replace("{name}", "guarded").replace("{id}", "one");
                    String allowed = ALLOWED.entrySet().stream()
                            .filter(rule -> (method + " " + target).matches(rule.getKey()))
                            .map(Map.Entry::getValue)
                            .findAny()
                            .orElse("");
                    for (String user : Stream.concat(USERS.keySet().stream(), Stream.of("anonymous"))
                            .toList()) {
                        boolean known = USERS.containsKey(user);
                        // An unknown parameter gives 400 after authorisation has passed, so no request changes
                        // anything.
                        Api.Response response =
                                CISTERN.api(known ? user : null, "pw").send(method, target + "?probe", null);
                        assertThat(response.status())
                                .as(user + " " + method + " " + target)
                                .isEqualTo(allowed.contains(user) ? 400 : known ? 403 : 401);
                    }
                    assertThat(CISTERN.api()
                                    .send(method, target + "?probe", null)
                                    .status())
                            .isEqualTo(400);
                }));
    }

    @Test
    void aViewerHasOnlyTheCommandsThatShowState() {
        Set<String> all = commandsIn(CISTERN.shell("help"));
        assertThat(all).contains("cdc:tail", "cdc:seek", "binlog:sql", "shell:cat", "log:display", "config:list");
        // An interactive session continues after a refused command, whereas batch mode would stop.
        String script =
                all.stream().map(command -> command + " --help\n").collect(Collectors.joining("", "", "logout\n"));
        String output = Workspace.attempt(CISTERN.command("client", "-u", "looker", "-p", "pw"), script)
                .output()
                .replaceAll("\u001B\\[[0-9;?]*[a-zA-Z]", "");
        List<String> allowed = Stream.concat(
                        VIEWERS_COMMANDS.stream().map(name -> "cdc:" + name), Stream.of("shell:logout"))
                .toList();
        assertThat(Pattern.compile("DESCRIPTION\\s+(\\S+)")
                        .matcher(output)
                        .results()
                        .map(found -> found.group(1)))
                .containsExactlyInAnyOrderElementsOf(allowed);
        assertThat(Pattern.compile("Command not found|Insufficient credentials")
                        .matcher(output)
                        .results())
                .hasSize(all.size() - allowed.size());
        assertThat(
                        asViewer(
                                "cdc:list\ncdc:status guarded\ncdc:tables guarded\ncdc:transactions guarded\ncdc:consumers\ncdc:readers"))
                .contains("RUNNING", "guarded.t", "cistern-reader-mysql")
                .doesNotContain("confidential", MySql.PASSWORD);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cdc:tail guarded",
                "cdc:stop guarded",
                "cat etc/users.properties",
                "binlog:events etc/users.properties",
                "cdc:list > etc/written",
                "('a' class) name"
            })
    void aViewerReadsNoFileAndChangesNothing(String command) {
        assertThat(asViewer(command))
                .containsPattern("not found|Insufficient credentials")
                .doesNotContain("confidential", "admingroup", "java.lang.String");
        assertThat(store.status().get("state").asText()).isEqualTo("RUNNING");
        assertThat(CISTERN.home().resolve("etc/written")).doesNotExist();
    }

    @Test
    void aConsumerCannotMoveASink() {
        StoreClient asConsumer = CISTERN.api("reader", "pw").store("guarded");
        assertThat(Stream.of(
                        asConsumer.send("PUT", "/consumers/sink:one", Map.of("offset", 0)),
                        asConsumer.send("POST", "/consumers/sink:one/seek?to=latest", null),
                        asConsumer.send("DELETE", "/consumers/sink:one", null)))
                .allMatch(response -> response.status() == 403);
    }

    @Test
    void aConsumerHasNoShell() {
        assertThat(CISTERN.shell("cdc:list", "-u", "reader", "-p", "pw", "-r", "0"))
                .doesNotContain("guarded");
    }

    @Test
    void aBrowserOnAnotherSiteChangesNothing() {
        assertThat(CISTERN.api()
                        .send("POST", store.path() + "/stop", null, "Sec-Fetch-Site", "same-site")
                        .status())
                .isEqualTo(403);
        assertThat(store.status().get("state").asText()).isEqualTo("RUNNING");
    }

    private static String asViewer(String commands) {
        return CISTERN.shell(commands, "-u", "looker", "-p", "pw");
    }

    private static Set<String> commandsIn(String help) {
        return Pattern.compile("(?m)^([a-z]+:[\\w-]+) ")
                .matcher(help)
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.toSet());
    }
}
