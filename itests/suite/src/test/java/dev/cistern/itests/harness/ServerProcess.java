package dev.cistern.itests.harness;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A database server that the script {@code itests/database} runs, in a scratch folder and on a free port. */
final class ServerProcess implements AutoCloseable {
    private static final String SCRIPT =
            Workspace.root().resolve("itests/database").toString();

    private final int port = Workspace.freePort();
    private final Path folder;
    private final Path programs;
    private List<String> command;
    private Process process;

    ServerProcess(String server, String name, List<String> options) {
        folder = Workspace.scratch(name);
        programs = Await.unchecked(() -> find(server));
        command = Stream.concat(
                        Stream.of(SCRIPT, "run", server, folder.toString(), String.valueOf(port)), options.stream())
                .toList();
    }

    int port() {
        return port;
    }

    void addOptions(List<String> options) {
        command = Stream.concat(command.stream(), options.stream()).toList();
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    Path data() {
        return folder.resolve("data");
    }

    /** Returns the path of a client program beside the server, or else its bare name, to be found on the PATH. */
    String program(String name) {
        return Files.exists(programs.resolve(name)) ? programs.resolve(name).toString() : name;
    }

    /** Starts the server, and waits until the probe no longer throws. */
    void start(Callable<?> probe) {
        process = Workspace.spawn(new ProcessBuilder(command), folder.resolve("server.log"));
        Workspace.awaitStart(process, folder, () -> probe.call() != null);
    }

    /** Sends a signal that stops the server, and waits for the process to exit. */
    void signal(String name) {
        if (process.isAlive()) {
            Workspace.run(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()), "");
            Await.until("the server to end", () -> !process.isAlive());
        }
    }

    @Override
    public void close() {
        Workspace.kill(process);
        Workspace.delete(data());
    }

    /** Returns the folder of the server's programs. The script may install them, so a file lock excludes other JVMs. */
    private static synchronized Path find(String server) throws IOException {
        try (FileChannel lockFile =
                FileChannel.open(Workspace.root().resolve("itests/suite/target/servers.lock"), CREATE, WRITE)) {
            lockFile.lock();
            List<String> printed = Workspace.run(new ProcessBuilder(SCRIPT, "find", server), "")
                    .lines()
                    .toList();
            return Path.of(printed.get(printed.size() - 1));
        }
    }
}
