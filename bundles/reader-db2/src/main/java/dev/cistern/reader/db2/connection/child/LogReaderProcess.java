package dev.cistern.reader.db2.connection.child;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The main class of the child process. It serves its parent's requests until standard input ends, which also happens
 * when the parent is killed. The main thread reads requests, and one other thread calls the library and responds.
 *
 * <pre>
 * first request    library  alias  user  password  connectionString     (each as by writeUTF)
 * later requests   part1:8  part2:8  bufferBytes:4                      (an LRI and a buffer size)
 * every response   MAGIC:4  sqlcode:4  sqlstate  message  info  length:4  records
 * </pre>
 *
 * <p>The parent copies this package's class files by name, so list any new class in {@code ChildProcess}.
 */
public final class LogReaderProcess {
    /** Distinguishes a response from text that the library or a crashing JVM prints. */
    public static final int MAGIC = 0xC1D2_10C5;

    /** A pseudo sqlcode, outside Db2's range: the library could not be loaded. */
    public static final int NO_LIBRARY = -100_001;

    /** A pseudo sqlcode: the CLI environment or connection handle could not be set up. */
    public static final int NO_ENVIRONMENT = -100_002;
    /** A pseudo sqlcode: connecting failed, and the library reported no sqlcode. */
    public static final int NO_DIAGNOSTICS = -100_003;

    /** The exit code after a library call that timed out. */
    public static final int EXIT_TIMED_OUT = 75;

    private static final long CONNECT_TIMEOUT_SECONDS = 30;

    /** A read may have to wait for an archived log to be retrieved. */
    private static final long READ_TIMEOUT_SECONDS = 1800;

    private final DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private final ExecutorService libraryThread = Executors.newSingleThreadExecutor();
    private @Nullable ClientLibrary library;

    private final File folder;

    private LogReaderProcess(File folder) {
        this.folder = folder;
    }

    /** The one argument is the folder of the class path, which the process deletes, since its parent may be killed. */
    public static void main(String[] arguments) {
        File folder = new File(arguments[0]);
        try {
            new LogReaderProcess(folder).serve(new DataInputStream(System.in));
        } catch (IOException e) {
            // The parent is gone. No disconnect is needed: the server cleans up when the socket closes.
            delete(folder);
            Runtime.getRuntime().halt(0);
        }
    }

    /** Reads requests and never calls the library, so that the parent's exit is noticed even while a call hangs. */
    private void serve(DataInputStream in) throws IOException {
        String[] login = {in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF()};
        submit(CONNECT_TIMEOUT_SECONDS, () -> {
            try {
                ClientLibrary loaded = new ClientLibrary(login[0]);
                library = loaded;
                // Every class is loaded by now, and the jar stays open.
                delete(folder);
                int sqlcode = loaded.connect(login[1], login[2], login[3], login[4]);
                respond(sqlcode, loaded.sqlState(), loaded.message(), loaded.info(), new byte[0]);
            } catch (UnsatisfiedLinkError e) {
                respond(NO_LIBRARY, "", String.valueOf(e.getMessage()), new byte[StructLayouts.INFO_SIZE], new byte[0]);
            }
        });
        while (true) {
            long part1 = in.readLong();
            long part2 = in.readLong();
            int bufferBytes = in.readInt();
            submit(READ_TIMEOUT_SECONDS, () -> {
                ClientLibrary loaded = requireNonNull(library);
                int sqlcode = loaded.readLog(part1, part2, bufferBytes);
                respond(sqlcode, loaded.sqlState(), loaded.message(), loaded.info(), loaded.records(bufferBytes));
            });
        }
    }

    private void submit(long timeoutSeconds, Runnable work) {
        CompletableFuture.runAsync(work, libraryThread)
                .orTimeout(timeoutSeconds, TimeUnit.SECONDS)
                .exceptionally(failure -> {
                    Runtime.getRuntime().halt(failure instanceof TimeoutException ? EXIT_TIMED_OUT : 1);
                    return null;
                });
    }

    private void respond(int sqlcode, String sqlState, String message, byte[] info, byte[] records) {
        try {
            out.writeInt(MAGIC);
            out.writeInt(sqlcode);
            out.writeUTF(sqlState);
            out.writeUTF(message);
            out.write(info);
            out.writeInt(records.length);
            out.write(records);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void delete(File file) {
        Stream.of(requireNonNullElse(file.listFiles(), new File[0])).forEach(LogReaderProcess::delete);
        file.delete();
    }
}
