package dev.cistern.sink.jdbc.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The target's table of sink positions, with one row for each sink and log. Only the sink's thread uses it. */
public final class PositionTable {
    public static final String TABLE = "cistern_positions";

    private static final String OWN_ROW = " WHERE sink = ? AND log_id = ?";

    private final TargetConnection connection;
    private final Dialect dialect;
    private final String sink;
    private final String logId;
    private long storedOffset = -1;

    public PositionTable(TargetConnection connection, Dialect dialect, String sink, String logId) {
        this.dialect = dialect;
        this.connection = connection;
        this.sink = sink;
        this.logId = logId;
    }

    /**
     * Takes over from any earlier writer of this sink, and returns the stored position. If an earlier writer still
     * commits later, {@link #commit} detects that the offset has changed.
     */
    public Optional<SinkPosition> claim() throws SQLException {
        String lock = String.join("\n", sink, logId, dialect.address().database());
        dialect.takeOverLock(connection, UUID.nameUUIDFromBytes(lock.getBytes(UTF_8)));
        // Check first, because CREATE TABLE IF NOT EXISTS needs the CREATE privilege even if the table exists.
        if (dialect.describe(connection, new TableName(dialect.currentNamespace(connection), TABLE))
                .isEmpty()) {
            connection.execute("CREATE TABLE IF NOT EXISTS " + TABLE
                    + " (sink varchar(128), log_id varchar(64), next_offset bigint NOT NULL, run varchar(64) NOT NULL,"
                    + " PRIMARY KEY (sink, log_id))" + dialect.tableOptions());
        }
        String query = "SELECT next_offset, run FROM " + TABLE + OWN_ROW;
        Optional<SinkPosition> stored =
                connection.query(query, row -> new SinkPosition(row.getLong(1), row.getString(2)), sink, logId).stream()
                        .findAny();
        storedOffset = stored.map(SinkPosition::nextOffset).orElse(-1L);
        connection.commit();
        return stored;
    }

    /** Stores the position and commits the transaction. Fails if another writer has changed the stored offset. */
    public void commit(SinkPosition position) throws SQLException {
        List<Object> values = List.of(position.nextOffset(), position.run(), sink, logId);
        String update = "UPDATE " + TABLE + " SET next_offset = ?, run = ?" + OWN_ROW + " AND next_offset = ";
        if (connection.update(update + storedOffset, values) == 0) {
            if (connection.exists("SELECT 1 FROM " + TABLE + OWN_ROW, sink, logId)) {
                throw CisternException.retry(
                        "Another writer has moved the sink's position in the target",
                        "Run the sink in only one installation; Cistern resumes from the stored position");
            }
            connection.update("INSERT INTO " + TABLE + " (next_offset, run, sink, log_id) VALUES (?, ?, ?, ?)", values);
        }
        connection.commit();
        storedOffset = position.nextOffset();
    }
}
