package dev.cistern.itests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The project's folders, scratch folders, ports and child processes. */
public final class Workspace {
    /** Which of the JVMs that share the suite this is, from 1. Each has folders and ports of its own. */
    private static final int FORK = Integer.parseInt(System.getProperty("cistern.fork", "1"));

    private static final int PORTS_PER_FORK = 2000;
    private static int lastPort = new Random().nextInt(PORTS_PER_FORK);

    private Workspace() {}

    public static Path root() {
        return Path.of(System.getProperty("cistern.root"));
    }

    public static Path archive() {
        return built("karaf-distribution", ".tar.gz");
    }

    /** The newest file of a kind that a module has built. */
    public static Path built(String module, String suffix) {
        File[] files =
                root().resolve(module).resolve("target").toFile().listFiles((folder, name) -> name.endsWith(suffix));
        return Stream.of(files)
                .max(Comparator.comparingLong(File::lastModified))
                .orElseThrow()
                .toPath();
    }

    /** A command that runs a class of one of the modules beside the suite. */
    public static ProcessBuilder peer(String module, String... arguments) {
        Path built = root().resolve("itests/" + module + "-peer/target");
        String libraries = Await.unchecked(() -> Files.readString(built.resolve("classpath.txt")));
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                built.resolve("classes") + File.pathSeparator + libraries);
        command.command().addAll(List.of(arguments));
        return command;
    }

    public static Path resource(String name) {
        return root().resolve("itests/suite/src/test/resources").resolve(name);
    }

    /** An empty folder that stays after the run, with the logs in it. */
    public static Path scratch(String name) {
        Path folder = scratchPath(name);
        delete(folder);
        return Await.unchecked(() -> Files.createDirectories(folder));
    }

    public static Path scratchPath(String name) {
        return root().resolve("itests/suite/target/scratch/" + FORK).resolve(name);
    }

    public static void delete(Path folder) {
        run(new ProcessBuilder("rm", "-rf", folder.toString()), "");
    }

    /** It lies below the ports that the system hands out, so nothing takes it while its server is down. */
    public static synchronized int freePort() {
        for (int tries = 0; tries < PORTS_PER_FORK; tries++) {
            int port = 12_000 + FORK * PORTS_PER_FORK + ++lastPort % PORTS_PER_FORK;
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                continue;
            }
        }
        throw new IllegalStateException("No port is free");
    }

    /** Runs a command to its end and returns what it printed; fails if it does. */
    public static String run(ProcessBuilder command, String input) {
        Outcome outcome = attempt(command, input);
        if (outcome.exitCode() != 0) {
            throw new IllegalStateException(command.command() + " failed: " + outcome.output());
        }
        return outcome.output();
    }

    /** How a command ended. */
    public record Outcome(int exitCode, String output) {}

    public static Outcome attempt(ProcessBuilder command, String input) {
        return Await.unchecked(() -> {
            Process process = command.redirectErrorStream(true).start();
            try (OutputStream stdin = process.getOutputStream()) {
                stdin.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Outcome(process.waitFor(), output);
        });
    }

    /** Starts a process that ends with this one at the latest. */
    public static Process spawn(ProcessBuilder command, Path log) {
        return spawn(command.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())));
    }

    public static Process spawn(ProcessBuilder command) {
        Process process = Await.unchecked(command::start);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(process)));
        return process;
    }

    /** Waits until a process is ready, and gives up at once if it ends instead. */
    public static void awaitStart(Process process, Path logs, Callable<Boolean> ready) {
        Await.until("a start; see " + logs, () -> {
            if (!process.isAlive()) {
                throw new AssertionError("A process ended as it started; see " + logs);
            }
            return ready.call();
        });
    }

    /** As {@code kill -9}. */
    public static void kill(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        Await.unchecked(process.destroyForcibly()::waitFor);
    }

    /** As {@code kill}. */
    public static void terminate(Process process) {
        process.destroy();
        Await.until("a process to end", () -> !process.isAlive());
    }
}
