package dev.cistern.reader.postgres.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.common.memory.HeapLimit;
import dev.cistern.common.memory.LargeRowLimiter;
import java.io.IOException;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;

/**
 * Reads CopyData frames directly from the driver's internal stream. The driver would allocate a frame of any size, and
 * offers no other way above TLS to check the size first. For each frame, call {@link #awaitNext},
 * {@link #reserveMemory} and {@link #read}, from one thread.
 */
final class CopyFrameReader {
    private static final int BUFFER_BYTES = 64 << 10;

    private final PGStream stream;
    private final CopyOut channel;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int size;

    CopyFrameReader(Connection connection, CopyOut channel) throws SQLException {
        this.channel = channel;
        try {
            Field field = QueryExecutorBase.class.getDeclaredField("pgStream");
            field.setAccessible(true);
            stream =
                    (PGStream) field.get(connection.unwrap(BaseConnection.class).getQueryExecutor());
        } catch (ReflectiveOperationException e) {
            throw CisternException.fatal(
                            "This version of PostgreSQL's JDBC driver is not compatible with the reader",
                            "Use the driver that came with Cistern")
                    .because(e);
        }
    }

    /** Skips the rest of an oversized frame, and waits until the next frame's size is known. */
    void awaitNext() throws SQLException {
        try {
            discard(isOversized() ? size - BUFFER_BYTES : 0);
            if (!awaitData()) {
                throw new SQLException("the server ended the stream", "08000");
            }
            size = bodySize();
        } catch (IOException e) {
            throw connectionFailure(e);
        }
    }

    /** Waits until the heap has room for the next frame. */
    void reserveMemory() {
        LargeRowLimiter.reserve(isOversized() ? 0 : size);
    }

    /** Reads the frame, which stays valid until the next one. Of an oversized frame, only the start is read. */
    void read(ByteReader into) throws SQLException {
        try {
            byte[] data = size <= BUFFER_BYTES || isOversized() ? buffer : new byte[size];
            int length = Math.min(size, data.length);
            stream.receive(data, 0, length);
            into.reset(data, 0, length);
        } catch (IOException e) {
            throw connectionFailure(e);
        }
    }

    /** Waits for the next frame or for the end of the COPY, and returns false at the end. */
    boolean hasNext() throws SQLException {
        try {
            return awaitData();
        } catch (IOException e) {
            throw connectionFailure(e);
        }
    }

    /** The current frame's full size in bytes, even if it is oversized. */
    int size() {
        return size;
    }

    boolean isOversized() {
        return size > HeapLimit.MAX_BYTES;
    }

    private static SQLException connectionFailure(IOException cause) {
        return new SQLException("the stream broke off", "08006", cause);
    }

    private boolean awaitData() throws IOException, SQLException {
        for (int type = stream.peekChar(); type != 'd'; type = stream.peekChar()) {
            // NoticeResponse and ParameterStatus may arrive at any time. Any other message ends the COPY; the driver
            // reads it, and throws if it is an error.
            if (type == 'N' || type == 'S') {
                discard(bodySize());
            } else {
                channel.readFromCopy();
                return false;
            }
        }
        return true;
    }

    private int bodySize() throws IOException {
        stream.receiveChar();
        int length = stream.receiveInteger4();
        if (length < Integer.BYTES) {
            throw new IOException("a message claims the length " + length);
        }
        return length - Integer.BYTES;
    }

    private void discard(int bytes) throws IOException {
        for (int left = bytes; left > 0; left -= BUFFER_BYTES) {
            stream.receive(buffer, 0, Math.min(left, BUFFER_BYTES));
        }
    }
}
