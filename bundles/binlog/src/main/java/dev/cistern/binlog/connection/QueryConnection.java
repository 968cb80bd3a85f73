package dev.cistern.binlog.connection;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.binlog.event.PackedInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs queries in the text protocol, and shows each row in place as the server sent it. JDBC's driver would hold a row of any
 * size before it could be refused, and would give dates and text its own reading.
 */
public final class QueryConnection implements AutoCloseable {
    /** Takes a result's rows. */
    @FunctionalInterface
    public interface RowReader {
        /** The row is valid during the call. Returning false closes the connection, which alone ends a result early. */
        boolean accept(TextRow row);
    }

    private static final int QUERY = 3;
    private static final int END = 0xFE;
    private static final int MAX_END_BYTES = 8;

    private final ReplicaConnection connection;
    private boolean open = true;

    QueryConnection(ReplicaConnection connection) {
        this.connection = connection;
    }

    public boolean isOpen() {
        return open;
    }

    /** A result's rows as text, with null as the empty string. */
    public List<List<String>> texts(String sql) {
        List<List<String>> rows = new ArrayList<>();
        query(
                sql,
                row -> rows.add(
                        IntStream.range(0, row.size()).mapToObj(row::text).toList()));
        return rows;
    }

    public void query(String sql, RowReader rows) {
        connection.send(() -> new ByteWriter().put(QUERY).putUtf8(sql).toByteArray());
        int columns = PackedInteger.read(connection.nextPayload());
        if (columns == 0) {
            return;
        }
        // Their descriptions, and an end mark.
        for (int i = 0; i <= columns; i++) {
            connection.nextPayload();
        }
        TextRow row = new TextRow(columns);
        for (ByteReader in = connection.nextPayload(); !isEnd(in); in = connection.nextPayload()) {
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

    private static boolean isEnd(ByteReader payload) {
        return payload.remaining() <= MAX_END_BYTES && (payload.array()[payload.position()] & 0xFF) == END;
    }
}
