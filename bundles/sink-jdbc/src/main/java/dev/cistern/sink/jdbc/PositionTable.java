package dev.cistern.sink.jdbc;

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

/** The sink's row in the target's table of positions. */
public final class PositionTable {
    public static final String TABLE = "cistern_positions";

    private static final String OWN_ROW = " WHERE sink = ? AND log_id = ?";

    private final TargetConnection connection;
    private final String sink;
    private final String logId;
    private long storedOffset = -1;

    PositionTable(TargetConnection connection, String sink, String logId) {
        this.connection = connection;
        this.sink = sink;
        this.logId = logId;
    }

    /** Once the earlier writers' transactions have ended, a later commit of theirs finds the position moved. */
    Optional<SinkPosition> claim() throws SQLException {
        Dialect dialect = connection.dialect();
        dialect.takeOverLock(
                connection,
                UUID.nameUUIDFromBytes(
                        String.join("\n", sink, logId, dialect.address().database())
                                .getBytes(UTF_8)));
        // IF NOT EXISTS would need the right to create it.
        if (dialect.describe(connection, new TableName(dialect.currentNamespace(connection), TABLE))
                .isEmpty()) {
            connection.execute("CREATE TABLE IF NOT EXISTS " + TABLE
                    + " (sink varchar(128), log_id varchar(64), next_offset bigint NOT NULL, run varchar(64) NOT NULL,"
                    + " PRIMARY KEY (sink, log_id))" + dialect.tableOptions());
        }
        List<SinkPosition> stored = connection.query(
                "SELECT next_offset, run FROM " + TABLE + OWN_ROW,
                row -> new SinkPosition(row.getLong(1), row.getString(2)),
                sink,
                logId);
        storedOffset =
                stored.stream().mapToLong(SinkPosition::nextOffset).findAny().orElse(-1);
        connection.commit();
        return stored.stream().findAny();
    }

    void commit(SinkPosition position) throws SQLException {
        List<Object> values = List.of(position.nextOffset(), position.run(), sink, logId);
        if (connection.update(
                        "UPDATE " + TABLE + " SET next_offset = ?, run = ?" + OWN_ROW + " AND next_offset = "
                                + storedOffset,
                        values)
                == 0) {
            if (!connection
                    .query("SELECT 1 FROM " + TABLE + OWN_ROW, row -> true, sink, logId)
                    .isEmpty()) {
                throw CisternException.retry(
                        "Another writer has moved the sink's position in the target",
                        "Run the sink in one place; Cistern goes on from there");
            }
            connection.update("INSERT INTO " + TABLE + " (next_offset, run, sink, log_id) VALUES (?, ?, ?, ?)", values);
        }
        connection.commit();
        storedOffset = position.nextOffset();
    }
}
