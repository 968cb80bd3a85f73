package dev.cistern.reader.db2.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.db2.connection.child.LogReaderProcess;
import dev.cistern.reader.db2.connection.child.StructLayouts;
import dev.cistern.reader.db2.decode.Db2LogRecord;
import dev.cistern.reader.db2.position.Lri;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The db2ReadLog API. Closing it, from any thread, ends its process. */
public final class ReadLogApi implements AutoCloseable {
    /**
     * The log as a whole.
     *
     * @param initial the first position since the database was activated
     * @param oldestOpenLsn where the oldest open transaction began; 0 if the server does not say
     */
    public record Status(Lri initial, Lri end, long oldestOpenLsn) {}

    /** What one read gave. It may hold no record and still move on. */
    public record Batch(List<Db2LogRecord> entries, Lri next, boolean atEnd) {}

    static final int MAX_BUFFER_BYTES = 16 << 20;

    private static final int FIRST_BUFFER_BYTES = 1 << 20;
    private static final int END_OF_LOG = 2654;
    private static final int BAD_PARAMETER = -2650;
    private static final String PAST_THE_END = "2";
    private static final String BUFFER_TOO_SMALL = "8";

    private final Db2Endpoint endpoint;
    private volatile @Nullable ChildProcess child;
    private volatile boolean closed;
    private int bufferBytes = FIRST_BUFFER_BYTES;

    public ReadLogApi(Db2Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    public void connect() {
        Source source = endpoint.source();
        Path library = source.settings().get(Db2Endpoint.LIBRARY);
        if (!Files.isRegularFile(library)) {
            throw Db2Errors.missingLibrary(endpoint, "is missing");
        }
        String connectionString = endpoint.connectionString();
        try {
            ChildProcess started = new ChildProcess(library);
            child = started;
            if (closed) {
                close();
            }
            accept(started.connect(
                    library.toString(),
                    source.settings().get(Db2Endpoint.ALIAS),
                    source.user(),
                    source.password(),
                    connectionString));
        } catch (IOException e) {
            throw crashed(e);
        }
    }

    public Status status() {
        ChildProcess.Answer answer = accept(call(Lri.NONE, 0));
        return new Status(
                Lri.read(answer.field(StructLayouts.INFO_INITIAL)),
                Lri.read(answer.field(StructLayouts.INFO_NEXT_START)),
                answer.field(StructLayouts.INFO_OLDEST_IN_FLIGHT).littleEndian(8));
    }

    /** Reads from a position that Db2 gave, that record included. */
    public Batch read(Lri from) {
        return read(from, false);
    }

    private Batch read(Lri from, boolean knownToExist) {
        ChildProcess.Answer answer = call(from, bufferBytes);
        String reason = answer.sqlcode() == BAD_PARAMETER ? answer.message().strip() : "";
        // That the reason comes as text is not confirmed, so a larger buffer is also tried without one.
        if (answer.sqlcode() == BAD_PARAMETER
                && (reason.equals(BUFFER_TOO_SMALL) || !reason.matches("\\d+"))
                && bufferBytes < MAX_BUFFER_BYTES) {
            bufferBytes *= 4;
            return read(from, knownToExist);
        }
        if (reason.equals(PAST_THE_END) && !knownToExist) {
            Lri end = status().end();
            if (end.equals(from)) {
                return new Batch(List.of(), from, true);
            }
            // The log has grown between the two calls.
            if (end.compareTo(from) > 0) {
                return read(from, true);
            }
        }
        try {
            List<Db2LogRecord> entries = Db2LogRecord.split(accept(answer).records(), (int)
                    answer.field(StructLayouts.INFO_RECORDS).littleEndian(4));
            boolean idle = entries.isEmpty()
                    && answer.field(StructLayouts.INFO_NEXT_START).littleEndian(8) == 0;
            Lri next = idle ? from : Lri.read(answer.field(StructLayouts.INFO_NEXT_START));
            if (next.compareTo(from) < 0
                    || (!entries.isEmpty()
                            && next.compareTo(entries.get(entries.size() - 1).lri()) <= 0)) {
                throw Db2LogRecord.malformed("The position to go on from, " + next + ", is not past what was read");
            }
            return new Batch(entries, next, answer.sqlcode() == END_OF_LOG || next.equals(from));
        } catch (CisternException e) {
            throw e.kind() == CisternException.Kind.TRANSIENT ? e : e.at("Reading the log from " + from);
        }
    }

    @Override
    public void close() {
        closed = true;
        ChildProcess running = child;
        if (running != null) {
            running.close();
        }
    }

    private ChildProcess.Answer call(Lri from, int size) {
        try {
            return requireNonNull(child).read(from, size);
        } catch (IOException e) {
            throw crashed(e);
        }
    }

    private ChildProcess.Answer accept(ChildProcess.Answer answer) {
        int code = answer.sqlcode();
        if (code != 0 && code != END_OF_LOG) {
            throw Db2Errors.explain(code, "", answer.message(), endpoint)
                    .because(new SQLException(answer.message(), "", code));
        }
        return answer;
    }

    private CisternException crashed(IOException cause) {
        ChildProcess ended = child;
        if (ended == null) {
            return CisternException.retry(
                            "The process for IBM's library cannot be started: " + cause.getMessage(),
                            "Check the memory, and the room in the folder for temporary files")
                    .because(cause);
        }
        int exit = ended.end();
        return exit == LogReaderProcess.TIMED_OUT
                ? CisternException.retry(
                        "IBM's library did not answer for " + endpoint,
                        "Check the network; if it hangs on connecting, catalogue the database in the client and set alias")
                : CisternException.retry(
                                "The process that runs IBM's library ended with code " + exit,
                                "Cistern starts another; if this lasts, check that the client's release fits the server's")
                        .because(cause);
    }
}
