package dev.cistern.reader.oceanbase.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.common.files.LocalFiles;
import dev.cistern.reader.oceanbase.decode.LogMessageIterator;
import dev.cistern.support.capture.PollTimer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Pulls the tenant's log from the cluster with libobcdc. The library runs in a child process, because it takes gigabytes of memory,
 * and a crash in it must not end Cistern. {@code obcdc-reader.cpp} describes the protocol.
 */
final class LibraryProcess implements MessageStream {
    private static final String FOLDER_PREFIX = "cistern-obcdc-";
    private static final int ERROR_FRAME = -1;
    private static final int EXIT_TIMED_OUT = 128 + 14;
    private static final long STOP_TIMEOUT_SECONDS = 5;

    /** The child, and the private folder in which the library keeps large transactions, its log, and a copy of its configuration. */
    private record Child(Process process, DataInputStream frames, Path folder) {}

    private final OceanBaseEndpoint endpoint;
    private final OceanBaseSessions sessions;
    private volatile @Nullable Child child;
    private boolean closed;

    LibraryProcess(OceanBaseEndpoint endpoint) {
        this.endpoint = endpoint;
        sessions = new OceanBaseSessions(endpoint);
    }

    @Override
    public String open(long fromMicros, Duration firstMessageTimeout) {
        // The library retries a wrong address or password for minutes, and says so only in its own log.
        sessions.open().close();
        Path program = endpoint.libraryProgram().orElseThrow().require();
        try {
            Process process = start(
                    program,
                    fromMicros / 1_000_000,
                    firstMessageTimeout.toSeconds(),
                    Math.max(1, endpoint.idleTimeout().toSeconds()));
            process.getOutputStream()
                    .write((String.join("\n", endpoint.libraryConfiguration()) + "\n\0").getBytes(UTF_8));
            process.getOutputStream().flush();
            return "OceanBase, through libobcdc,";
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public LogMessageIterator next() {
        DataInputStream frames = requireNonNull(child).frames;
        try {
            int count = frames.readInt();
            byte[] content = new byte
                    [ProxyPacket.requireWithinLimit(
                            Integer.toUnsignedLong(frames.readInt()), endpoint.packetLimitBytes())];
            frames.readFully(content);
            if (count == ERROR_FRAME) {
                throw CisternException.retry(
                        "libobcdc reports: " + new String(content, UTF_8),
                        "Cistern starts it again. If this repeats, check that its version is the server's, and with BEGIN_SCN in GV$OB_LOG_STAT that the log is still there");
            }
            return new LogMessageIterator(new ByteReader(content), count);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The child ends the library and deletes the folder when its input ends, as it does if Cistern is killed. */
    @Override
    public synchronized void close() {
        closed = true;
        sessions.close();
        Child running = child;
        if (running != null) {
            try {
                running.process.getOutputStream().close();
            } catch (IOException childHasEnded) {
                running.process.destroyForcibly();
            }
            running.process
                    .onExit()
                    .completeOnTimeout(running.process, STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join()
                    .destroyForcibly()
                    .onExit()
                    .join();
            LocalFiles.deleteTree(running.folder);
        }
    }

    private synchronized Process start(Path program, long... arguments) throws IOException {
        if (closed) {
            throw PollTimer.abortedException();
        }
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        String ownPrefix = FOLDER_PREFIX + ProcessHandle.current().pid() + "-";
        // A power cut, or a kill of both processes at once, leaves the folder of an earlier run.
        LocalFiles.list(temporary).stream()
                .filter(name -> name.startsWith(FOLDER_PREFIX) && !name.startsWith(ownPrefix))
                .forEach(name -> LocalFiles.deleteTree(temporary.resolve(name)));
        Path folder = Files.createTempDirectory(temporary, ownPrefix);
        ProcessBuilder command = new ProcessBuilder(program.toString(), folder.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        LongStream.of(arguments).mapToObj(Long::toString).forEach(command.command()::add);
        try {
            Process process = command.start();
            child = new Child(process, new DataInputStream(process.getInputStream()), folder);
            return process;
        } catch (IOException e) {
            Files.delete(folder);
            throw e;
        }
    }

    private CisternException failure(IOException cause) {
        close();
        Child failed = child;
        if (failed == null) {
            return CisternException.retry(
                            "The program that runs libobcdc cannot be started: " + cause.getMessage(),
                            "Check the memory, and the free space in the folder for temporary files")
                    .because(cause);
        }
        int code = failed.process.exitValue();
        return code == EXIT_TIMED_OUT
                ? CisternException.retry(
                                "libobcdc has fallen silent",
                                "Check that every server's RPC port can be reached, and with BEGIN_SCN in GV$OB_LOG_STAT that the log is still there")
                        .because(new SocketTimeoutException())
                : CisternException.retry(
                                "The process that runs libobcdc ended with code " + code,
                                "Cistern starts it again; if the error persists, check the free memory, and that the library's version is the server's")
                        .because(cause);
    }
}
