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

/** Locates the project's folders, and provides scratch folders, free ports and child processes. */
public final class Workspace {
    /**
     * The number of this JVM among those that run the suite, from 1. Each has its own scratch folders and port range.
     */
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

    /** Returns the newest file with the given suffix in a module's target folder. */
    public static Path built(String module, String suffix) {
        File[] files =
                root().resolve(module).resolve("target").toFile().listFiles((folder, name) -> name.endsWith(suffix));
        return Stream.of(files)
                .max(Comparator.comparingLong(File::lastModified))
                .orElseThrow()
                .toPath();
    }

    /** Returns a {@code java} command with the class path of a peer module: debezium, flink or kafka. */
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

    /** Returns a new, empty folder. It is kept after the run, so that its logs can be read. */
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

    /**
     * Returns a free port below the ephemeral range, so that no outgoing connection takes it while its server is down.
     */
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

    /** Runs a command and returns its output. Throws if the exit code is not zero. */
    public static String run(ProcessBuilder command, String input) {
        Outcome outcome = attempt(command, input);
        if (outcome.exitCode() != 0) {
            throw new IllegalStateException(command.command() + " failed: " + outcome.output());
        }
        return outcome.output();
    }

    /** A command's exit code, and its standard output and error combined. */
    public record Outcome(int exitCode, String output) {}

    public static Outcome attempt(ProcessBuilder command, String input) {
        return Await.unchecked(() -> {
            Process process = command.redirectErrorStream(true).start();
            try (OutputStream stdin = process.getOutputStream()) {
                stdin.write(input.getBytes(UTF_8));
            } catch (IOException endedEarly) {
                // The program's output and exit code say why it stopped reading.
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Outcome(process.waitFor(), output);
        });
    }

    /** Starts a process that appends its output to the log, and that is killed when this JVM exits. */
    public static Process spawn(ProcessBuilder command, Path log) {
        return spawn(command.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())));
    }

    public static Process spawn(ProcessBuilder command) {
        Process process = Await.unchecked(command::start);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(process)));
        return process;
    }

    /** Waits until a process is ready. Fails at once if the process exits instead. */
    public static void awaitStart(Process process, Path logs, Callable<Boolean> ready) {
        Await.until("a start; see " + logs, () -> {
            if (!process.isAlive()) {
                throw new AssertionError("A process ended as it started; see " + logs);
            }
            return ready.call();
        });
    }

    /** Runs a diagnostic command in another JVM, and returns its output. */
    public static String jcmd(ProcessHandle jvm, String command) {
        String program = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        return run(new ProcessBuilder(program, String.valueOf(jvm.pid()), command), "");
    }

    /** Sends SIGKILL to the process and its descendants, and waits for the process to exit. */
    public static void kill(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        Await.unchecked(process.destroyForcibly()::waitFor);
    }

    /** Sends SIGTERM to the process, and waits for it to exit. */
    public static void terminate(Process process) {
        process.destroy();
        Await.until("a process to end", () -> !process.isAlive());
    }
}
