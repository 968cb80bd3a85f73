package dev.cistern.itests.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The built archive, unpacked into a scratch folder and run through its own scripts on free ports. */
public final class Installation implements AutoCloseable {
    private static final int OPTIMISING_JIT = 4;

    private static Installation shared;

    private final Path home;
    private final int httpPort = Workspace.freePort();
    private final Map<String, String> environment = new HashMap<>();
    private Process process;

    /** Unpacks the archive without starting it. The variables are added to the environment of its scripts. */
    public Installation(String name, Map<String, String> variables) {
        this(Workspace.archive(), name, variables);
    }

    public Installation(Path archive, String name, Map<String, String> variables) {
        home = Workspace.scratch(name);
        Workspace.run(
                new ProcessBuilder("tar", "xzf", archive.toString(), "--strip-components=1", "-C", home.toString()),
                "");
        environment.put("CISTERN_HTTP_PORT", String.valueOf(httpPort));
        environment.put("CISTERN_SSH_PORT", String.valueOf(Workspace.freePort()));
        environment.putAll(variables);
        // In a short test, the optimising compiler takes more time than it saves. Benchmarks do not set the property.
        useJitLevel(Integer.getInteger("cistern.jit") == null ? OPTIMISING_JIT : 1);
    }

    /** Lets a full run use the optimising compiler, for an installation that runs for long or does much work. */
    public Installation optimised() {
        useJitLevel(Integer.getInteger("cistern.jit", OPTIMISING_JIT));
        return this;
    }

    /** Turns the optimising compiler off, for an installation that is restarted often. */
    public Installation compilingQuickly() {
        useJitLevel(1);
        return this;
    }

    /**
     * Returns the running installation that all tests in this JVM share. It has a small heap, and an unusual time zone
     * and locale, to expose code that depends on the defaults.
     */
    public static synchronized Installation shared() {
        if (shared == null) {
            Map<String, String> variables = Map.of(
                    "JAVA_MAX_MEM",
                    "256M",
                    "TZ",
                    "Pacific/Chatham",
                    "LC_ALL",
                    "C",
                    "EXTRA_JAVA_OPTS",
                    "-Duser.language=tr");
            shared = new Installation("cistern-shared", variables).optimised().start();
        }
        return shared;
    }

    /** Makes the next start accept a debugger on the given port. */
    public Installation withDebugger(int port) {
        environment.putAll(Map.of("KARAF_DEBUG", "true", "JAVA_DEBUG_PORT", String.valueOf(port)));
        return this;
    }

    /** Sets a variable for the next start, and returns its previous value. Null removes it. */
    public String setVariable(String name, String value) {
        return value == null ? environment.remove(name) : environment.put(name, value);
    }

    public Path home() {
        return home;
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    public Installation start() {
        launch();
        return awaitHealth();
    }

    public void launch() {
        process = Workspace.spawn(command("karaf", "daemon"), home.resolve("console.log"));
    }

    public Installation awaitHealth() {
        Api anonymous = api(null, null);
        Workspace.awaitStart(
                process, home, () -> anonymous.send("GET", "/health", null).status() == 200);
        return this;
    }

    public Api api() {
        String password = environment.get("CISTERN_ADMIN_PASSWORD");
        return api(
                "admin",
                password != null ? password : read("etc/admin.password").strip());
    }

    public Api api(String user, String password) {
        return new Api(httpPort, user, password);
    }

    /** Runs shell commands through {@code bin/client} in batch mode, and returns their output without colour codes. */
    public String shell(String commands, String... clientOptions) {
        ProcessBuilder client = command("client", "-b", "-r", "20", "-d", "1");
        client.command().addAll(List.of(clientOptions));
        return Workspace.attempt(client, commands + "\n").output().replaceAll("\u001B\\[[0-9;?]*[a-zA-Z]|\r", "");
    }

    public ProcessBuilder command(String script, String... arguments) {
        ProcessBuilder command =
                new ProcessBuilder(home.resolve("bin").resolve(script).toString());
        command.command().addAll(List.of(arguments));
        command.environment().keySet().removeIf(name -> name.startsWith("CISTERN_"));
        command.environment().putAll(environment);
        return command;
    }

    public String read(String file) {
        return Await.unchecked(() -> Files.readString(home.resolve(file)));
    }

    /** Returns the metric names in the example alert rules that match {@code cistern_} followed by the regex. */
    public List<String> alertedMetrics(String regex) {
        return Pattern.compile("cistern_" + regex)
                .matcher(read("etc/examples/alerts.yml"))
                .results()
                .map(MatchResult::group)
                .toList();
    }

    public void append(String file, String lines) {
        Await.unchecked(() -> Files.writeString(
                home.resolve(file), "\n" + lines + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND));
    }

    /** Installs a reader's feature from the archive, unless it is already installed. */
    public Installation withReader(String name) {
        if (!isInstalled("readers", name)) {
            String output = shell("feature:install cistern-reader-" + name);
            Await.until("the reader, after: " + output, () -> isInstalled("readers", name));
        }
        return this;
    }

    /** Installs a sink's feature from the archive, unless it is already installed. */
    public Installation withSink(String name) {
        if (!isInstalled("sink-kinds", name)) {
            // The API can be ready a moment before Karaf's features service is, and then answers 503.
            Await.value(
                            "the features service",
                            () -> api().send("POST", "/api/v1/features/cistern-sink-" + name + "/install", null),
                            response -> response.status() != 503)
                    .ok();
            Await.until("the sink", () -> isInstalled("sink-kinds", name));
        }
        return this;
    }

    /** Of several such options, the JVM takes the last. */
    private void useJitLevel(int level) {
        environment.merge("EXTRA_JAVA_OPTS", "-XX:TieredStopAtLevel=" + level, (options, jit) -> options + " " + jit);
    }

    public boolean isInstalled(String plugins, String name) {
        return api().send("GET", "/api/v1/" + plugins, null).ok().json().findParents("installed").stream()
                .anyMatch(plugin -> plugin.path("name").asText().equals(name)
                        && plugin.path("installed").asBoolean());
    }

    /** Adds a user with the password "pw", and waits until Karaf accepts that login. */
    public void addUser(String name, String roles) {
        append("etc/users.properties", name + " = pw," + roles);
        Await.until(
                "the user " + name,
                () -> api(name, "pw").send("GET", Api.STORES, null).status() != 401);
    }

    /**
     * Configures a stock Karaf, which ignores Cistern's environment variables, to listen only on loopback, to use this
     * installation's ports, and to resolve features offline.
     */
    public void prepareStockKaraf(String adminPassword) {
        environment.put("CISTERN_ADMIN_PASSWORD", adminPassword);
        append(
                "etc/org.apache.karaf.shell.cfg",
                "sshHost = 127.0.0.1\nsshPort = " + environment.get("CISTERN_SSH_PORT"));
        append(
                "etc/org.apache.karaf.management.cfg",
                "rmiRegistryPort = " + Workspace.freePort() + "\nrmiServerPort = " + Workspace.freePort());
        append(
                "etc/org.ops4j.pax.web.cfg",
                "org.ops4j.pax.web.listening.addresses = 127.0.0.1\norg.osgi.service.http.port = " + httpPort);
        append(
                "etc/org.ops4j.pax.url.mvn.cfg",
                "org.ops4j.pax.url.mvn.offline = true\norg.ops4j.pax.url.mvn.localRepository = ${karaf.data}/repository");
    }

    /** Kills the process, as {@code kill -9} does. */
    public void kill() {
        Workspace.kill(process);
    }

    /** Stops the process in good order. If the process does not end, the failure contains a thread dump. */
    public void stop() {
        try {
            Workspace.terminate(process);
        } catch (Await.TimeoutError e) {
            throw new AssertionError(Workspace.jcmd(process.toHandle(), "Thread.print"), e);
        }
    }

    @Override
    public void close() {
        if (process != null) {
            kill();
        }
    }
}
