package dev.cistern.reader.db2.connection.child;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Answers its parent's requests until standard input ends, which it also does when the parent is killed.
 *
 * <pre>
 * first request   library  alias  user  password  connectionString     (each as by writeUTF)
 * further ones    part1:8  part2:8  bufferSize:4
 * every answer    MAGIC:4  sqlcode:4  message  info  length:4  records
 * </pre>
 */
public final class LogReaderProcess {
    /** Tells an answer from what a crashing JVM or the library prints. */
    public static final int MAGIC = 0xC1D2_10C5;

    /** Beside Db2's own codes. */
    public static final int NO_LIBRARY = -100_001;

    public static final int NO_ENVIRONMENT = -100_002;
    public static final int UNEXPLAINED = -100_003;

    /** The exit code after a call that did not return. */
    public static final int TIMED_OUT = 75;

    private static final long CONNECT_SECONDS = 30;

    /** A read may have to wait for an archived log to be retrieved. */
    private static final long READ_SECONDS = 1800;

    private final DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private final ExecutorService caller = Executors.newSingleThreadExecutor();
    private @Nullable ClientLibrary library;

    private LogReaderProcess() {}

    public static void main(String[] arguments) {
        try {
            new LogReaderProcess().serve(new DataInputStream(System.in));
        } catch (IOException e) {
            // The server ends the connection's work when its socket closes.
            Runtime.getRuntime().halt(0);
        }
    }

    /** This thread only listens, so it notices the parent's end even while a call hangs. */
    private void serve(DataInputStream in) throws IOException {
        String[] login = {in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF()};
        call(CONNECT_SECONDS, () -> {
            try {
                ClientLibrary loaded = new ClientLibrary(login[0]);
                library = loaded;
                answer(
                        loaded.connect(login[1], login[2], login[3], login[4]),
                        loaded.message(),
                        loaded.info(),
                        new byte[0]);
            } catch (UnsatisfiedLinkError e) {
                answer(NO_LIBRARY, String.valueOf(e.getMessage()), new byte[StructLayouts.INFO_SIZE], new byte[0]);
            }
        });
        while (true) {
            long part1 = in.readLong();
            long part2 = in.readLong();
            int size = in.readInt();
            call(READ_SECONDS, () -> {
                ClientLibrary loaded = requireNonNull(library);
                answer(loaded.readLog(part1, part2, size), loaded.message(), loaded.info(), loaded.records(size));
            });
        }
    }

    private void call(long seconds, Runnable work) {
        CompletableFuture.runAsync(work, caller)
                .orTimeout(seconds, TimeUnit.SECONDS)
                .exceptionally(failure -> {
                    Runtime.getRuntime().halt(failure instanceof TimeoutException ? TIMED_OUT : 1);
                    return null;
                });
    }

    private void answer(int sqlcode, String message, byte[] info, byte[] records) {
        try {
            out.writeInt(MAGIC);
            out.writeInt(sqlcode);
            out.writeUTF(message);
            out.write(info);
            out.writeInt(records.length);
            out.write(records);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
