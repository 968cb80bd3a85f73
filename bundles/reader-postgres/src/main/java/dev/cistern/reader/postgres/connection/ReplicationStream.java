package dev.cistern.reader.postgres.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.common.threads.PeriodicTask;
import dev.cistern.reader.postgres.position.Lsn;
import dev.cistern.support.sql.SqlTokens;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Streams one slot over the driver's copy channel. The driver's own replication stream hides keepalives, replies only
 * while it is being read, and by default acknowledges positions on its own. This class acknowledges only durable LSNs.
 *
 * <p>The capture thread reads the stream. A keepalive thread sends status updates while the capture thread is busy, for
 * example waiting for the disk. {@code channelLock} keeps the two from writing at the same time.
 */
public final class ReplicationStream implements AutoCloseable {
    /** Receives the server's messages, on the thread that calls {@link #next}. */
    public interface Listener {
        /** One pgoutput message, valid during the call. */
        void message(long lsn, ByteReader body);

        /** The start of a message that is too large for the heap. Unless this throws, the rest is skipped. */
        void oversized(long lsn, ByteReader start, int size);

        /** Every transaction that commits before this LSN has been sent. */
        void keepalive(long sentLsn);
    }

    private static final Logger LOG = LoggerFactory.getLogger(ReplicationStream.class);
    private static final Duration STATUS_INTERVAL = Duration.ofSeconds(1);
    private static final int FIRST_STREAMING_VERSION = 14;
    private static final byte[] NOTHING = {};

    private final PostgresSession connection;
    private final StandbyFeedback feedback;
    private final ReentrantLock channelLock = new ReentrantLock();
    private final ByteReader frame = new ByteReader();

    private final PeriodicTask statusTask =
            new PeriodicTask("cistern-keepalive", STATUS_INTERVAL, this::sendStatusIfIdle);
    private volatile @Nullable CopyDual channel;
    private volatile boolean statusDue;
    private @Nullable CopyFrameReader frames;

    public ReplicationStream(PostgresSession connection, StandbyFeedback feedback) {
        this.connection = connection;
        this.feedback = feedback;
    }

    /**
     * With messages, open transactions are not streamed. The server does not say to which subtransaction a streamed message
     * belongs, so one that a savepoint rolls back could not be dropped.
     */
    public void start(String slot, long lsn, List<String> publications, int version, boolean withMessages) {
        if (withMessages && version < FIRST_STREAMING_VERSION) {
            throw CisternException.fatal(
                    "PostgreSQL sends logical messages only from version 14 on",
                    "Remove the setting messages, or upgrade the server");
        }
        String names = publications.stream()
                .map(SqlTokens::quote)
                .collect(Collectors.joining(","))
                .replace("'", "''");
        String protocol = withMessages
                ? "proto_version '1', messages 'true'"
                : version >= FIRST_STREAMING_VERSION ? "proto_version '2', streaming 'on'" : "proto_version '1'";
        String command = "START_REPLICATION SLOT " + SqlTokens.quote(slot) + " LOGICAL " + Lsn.text(lsn) + " ("
                + protocol + ", publication_names '" + names + "')";
        CopyDual opened = connection.call(
                open -> open.unwrap(PGConnection.class).getCopyAPI().copyDual(command));
        frames = connection.call(open -> new CopyFrameReader(open, opened));
        channel = opened;
    }

    /** Waits for the next frame, and passes its content to the listener. */
    public void next(Listener listener) {
        CopyFrameReader source = requireNonNull(frames);
        channelLock.lock();
        try {
            if (statusDue) {
                sendStatus();
            }
            connection.call(open -> {
                source.awaitNext();
                return source;
            });
        } finally {
            channelLock.unlock();
        }
        // The lock is not held while waiting for memory, so that the keepalive thread can still send status updates.
        source.reserveMemory();
        try {
            connection.call(open -> {
                source.read(frame);
                return frame;
            });
            dispatch(source, listener);
        } finally {
            frame.reset(NOTHING, 0, 0);
            LargeRowLimiter.release();
        }
    }

    private void dispatch(CopyFrameReader source, Listener listener) {
        int kind = frame.u8();
        long lsn = frame.bigEndian(8);
        if (kind == 'w') {
            frame.skip(16);
            if (source.isOversized()) {
                listener.oversized(lsn, frame, source.size());
            } else {
                listener.message(lsn, frame);
            }
        } else if (kind == 'k') {
            frame.skip(8);
            if (frame.u8() != 0) {
                statusDue = true;
            }
            listener.keepalive(lsn);
        } else {
            throw CisternException.fatal(
                    "The server sent a frame of the unknown kind " + kind, "Report it with the server's version");
        }
    }

    @Override
    public void close() {
        connection.abort();
        statusTask.close();
    }

    /**
     * Sends a status update unless the capture thread holds the channel. That thread then sends it before its next
     * read.
     */
    private void sendStatusIfIdle() {
        statusDue = true;
        if (channel != null && channelLock.tryLock()) {
            try {
                sendStatus();
            } catch (CisternException e) {
                LOG.debug("A status update failed; the reader will get the same error", e);
            } finally {
                channelLock.unlock();
            }
        }
    }

    private void sendStatus() {
        statusDue = false;

        connection.call(open -> {
            CopyDual copy = requireNonNull(channel);
            for (byte[] status : feedback.messages()) {
                copy.writeToCopy(status, 0, status.length);
            }
            copy.flushCopy();
            return copy;
        });
    }
}
