package dev.cistern.reader.db2.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.db2.connection.child.LogReaderProcess;
import dev.cistern.reader.db2.connection.child.StructLayouts;
import dev.cistern.reader.db2.log.Db2LogRecord;
import dev.cistern.reader.db2.log.Lri;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log through IBM's db2ReadLog API, which runs in a {@link ChildProcess}. One thread reads; any thread may
 * call {@link #close}, which kills the child.
 */
public final class ReadLogApi implements AutoCloseable {
    /**
     * The result of db2ReadLog's query action.
     *
     * @param initial the first LRI since the database was activated
     * @param end the LRI at which the next log record will be written
     * @param oldestInFlightLsn the LSN at which the oldest open transaction began; 0 if the server does not report it
     */
    public record Status(Lri initial, Lri end, long oldestInFlightLsn) {}

    /** The result of one read. {@code next} can advance even if there are no records, since Db2 filters the log. */
    public record Batch(List<Db2LogRecord> records, Lri next, boolean atEnd) {}

    /** What to do when Db2 reports that the start LRI is past the end of the log. */
    private enum PastEnd {
        CHECK_STATUS,
        FAIL
    }

    static final int MAX_BUFFER_BYTES = 16 << 20;

    private static final int INITIAL_BUFFER_BYTES = 1 << 20;
    private static final int END_OF_LOG = 2654;
    private static final int BAD_PARAMETER = -2650;
    private static final String REASON_PAST_END = "2";
    private static final String REASON_BUFFER_TOO_SMALL = "8";

    private final Db2Endpoint endpoint;
    private volatile @Nullable ChildProcess child;
    private volatile boolean closed;
    private int bufferBytes = INITIAL_BUFFER_BYTES;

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
            // A concurrent close() may have run before the child was assigned.
            if (closed) {
                close();
            }
            String alias = source.settings().get(Db2Endpoint.ALIAS);
            requireSuccess(
                    started.connect(library.toString(), alias, source.user(), source.password(), connectionString));
        } catch (IOException e) {
            throw childFailure(e);
        }
    }

    public Status status() {
        ChildProcess.Response response = requireSuccess(call(Lri.NONE, 0));
        return new Status(
                Lri.read(response.infoField(StructLayouts.INFO_INITIAL)),
                Lri.read(response.infoField(StructLayouts.INFO_NEXT_START)),
                response.infoField(StructLayouts.INFO_OLDEST_IN_FLIGHT).littleEndian(8));
    }

    /** Reads log records from an LRI on, inclusive. The LRI must be one that Db2 returned. */
    public Batch read(Lri from) {
        return read(from, PastEnd.CHECK_STATUS);
    }

    private Batch read(Lri from, PastEnd pastEnd) {
        ChildProcess.Response response = call(from, bufferBytes);
        // IBM prints the reasons with a leading zero.
        String reason =
                response.sqlcode() == BAD_PARAMETER ? response.message().strip().replaceFirst("^0", "") : "";
        // No real server has confirmed that the reason code arrives as a message token. So a larger buffer is also
        // tried when the reason is missing.
        if (response.sqlcode() == BAD_PARAMETER
                && (reason.equals(REASON_BUFFER_TOO_SMALL) || !reason.matches("\\d+"))
                && bufferBytes < MAX_BUFFER_BYTES) {
            bufferBytes *= 4;
            return read(from, pastEnd);
        }
        if (reason.equals(REASON_PAST_END) && pastEnd == PastEnd.CHECK_STATUS) {
            Lri end = status().end();
            if (end.equals(from)) {
                return new Batch(List.of(), from, true);
            }
            // The log grew between the read and the status query, so the LRI exists now.
            if (end.compareTo(from) > 0) {
                return read(from, PastEnd.FAIL);
            }
        }
        try {
            int count = (int) response.infoField(StructLayouts.INFO_RECORDS).littleEndian(4);
            List<Db2LogRecord> records =
                    Db2LogRecord.split(requireSuccess(response).records(), count);
            boolean idle = records.isEmpty()
                    && response.infoField(StructLayouts.INFO_NEXT_START).littleEndian(8) == 0;
            Lri next = idle ? from : Lri.read(response.infoField(StructLayouts.INFO_NEXT_START));
            if (next.compareTo(from) < 0
                    || (!records.isEmpty()
                            && next.compareTo(records.get(records.size() - 1).lri()) <= 0)) {
                throw Db2LogRecord.malformed("The next start LRI " + next + " is not after the records that were read");
            }
            return new Batch(records, next, response.sqlcode() == END_OF_LOG || next.equals(from));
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

    private ChildProcess.Response call(Lri from, int sizeBytes) {
        try {
            return requireNonNull(child).read(from, sizeBytes);
        } catch (IOException e) {
            throw childFailure(e);
        }
    }

    private ChildProcess.Response requireSuccess(ChildProcess.Response response) {
        int code = response.sqlcode();
        if (code != 0 && code != END_OF_LOG) {
            throw Db2Errors.translate(code, response.sqlState(), response.message(), endpoint)
                    .because(new SQLException(response.message(), response.sqlState(), code));
        }
        return response;
    }

    private CisternException childFailure(IOException cause) {
        ChildProcess failed = child;
        if (failed == null) {
            return CisternException.retry(
                            "The process for IBM's library cannot be started: " + cause.getMessage(),
                            "Check the memory, and the free space in the folder for temporary files")
                    .because(cause);
        }
        int exitCode = failed.terminate();
        return exitCode == LogReaderProcess.EXIT_TIMED_OUT
                ? CisternException.retry(
                        "IBM's library did not respond for " + endpoint,
                        "Check the network; if connecting hangs, catalogue the database in the client and set alias")
                : CisternException.retry(
                                "The process that runs IBM's library ended with code " + exitCode,
                                "Cistern restarts it; if the error persists, check that the client's version suits the server's")
                        .because(cause);
    }
}
