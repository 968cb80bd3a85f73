package dev.cistern.binlog.connection;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.binlog.event.PackedInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs queries in MySQL's text protocol, and exposes each row in place as the server sent it. Snapshots use it instead
 * of JDBC, because the driver loads a row of any size before it can be rejected, and converts dates and text in its own
 * way. Not thread-safe.
 */
public final class QueryConnection implements AutoCloseable {
    /** Receives the rows of a result set. */
    @FunctionalInterface
    public interface RowReader {
        /**
         * The row is valid only during the call. Returning false closes the connection, which is the only way to stop a
         * result set early.
         */
        boolean accept(TextRow row);
    }

    private static final int COM_QUERY = 3;
    private static final int MAX_EOF_PACKET_BYTES = 8;

    private final ReplicaConnection connection;
    private boolean open = true;

    QueryConnection(ReplicaConnection connection) {
        this.connection = connection;
    }

    public boolean isOpen() {
        return open;
    }

    /** Runs a query and returns its rows as text, with NULL as the empty string. */
    public List<List<String>> queryRows(String sql) {
        List<List<String>> rows = new ArrayList<>();
        query(sql, row -> rows.add(row.texts()));
        return rows;
    }

    public void query(String sql, RowReader rows) {
        connection.send(() -> new ByteWriter().put(COM_QUERY).putUtf8(sql).toByteArray());
        int columns = PackedInteger.read(connection.nextPayload());
        if (columns == 0) {
            return;
        }
        // Skip the column definitions and the EOF packet after them.
        for (int i = 0; i <= columns; i++) {
            connection.nextPayload();
        }
        TextRow row = new TextRow(columns);
        for (ByteReader in = connection.nextPayload(); !isEofPacket(in); in = connection.nextPayload()) {
            if (!rows.accept(row.read(in))) {
                close();
                return;
            }
        }
    }

    @Override
    public void close() {
        open = false;
        connection.close();
    }

    private static boolean isEofPacket(ByteReader payload) {
        return payload.remaining() <= MAX_EOF_PACKET_BYTES
                && (payload.array()[payload.position()] & 0xFF) == ReplicaConnection.EOF_MARKER;
    }
}
