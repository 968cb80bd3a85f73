package dev.cistern.sink.jdbc.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.model.TableId;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Removes the rows that a snapshot did not meet. While a table that had rows is copied, the key of each row that is written
 * goes into a table beside the positions, in the same transaction. A log copies one table at a time, so a sink needs one.
 */
public final class StaleRowCleaner {
    /** What the names of those tables start with. */
    public static final String PREFIX = "cistern_seen_";

    private static final String COMMENT_PREFIX = "Keys that Cistern's snapshot has met in ";

    private final TargetConnection connection;
    private final Dialect dialect;
    private final TableName name;
    private Optional<TargetTable> keyTable;

    /** It goes on with a sweep that an earlier writer began. */
    public StaleRowCleaner(TargetConnection connection, String sink, String logId) throws SQLException {
        this.connection = connection;
        dialect = connection.dialect();
        String id =
                UUID.nameUUIDFromBytes((sink + "\n" + logId).getBytes(UTF_8)).toString();
        name = new TableName(dialect.currentNamespace(connection), PREFIX + id.replace("-", ""));
        keyTable = dialect.describe(connection, name);
        connection.commit();
    }

    public boolean isActive() {
        return keyTable.isPresent();
    }

    /** Where the keys of a table go, if it is being swept. */
    public Optional<TargetTable> keyTableOf(TableId source) {
        return keyTable.filter(table -> table.comment().equals(COMMENT_PREFIX + source));
    }

    /** Whether the keys so far can stand beside those of a table as it is now. */
    public boolean matchesKey(TargetTable table, List<String> key) {
        return keyTable.filter(keys -> keys.columns().size() == key.size()
                        && keys.columns().stream()
                                .allMatch(column -> key.contains(column.name())
                                        && table.column(column.name(), key)
                                                .filter(own -> own.type().equals(column.type()))
                                                .isPresent()))
                .isPresent();
    }

    /** An empty table needs none. */
    public void begin(TableId source, TargetTable table, List<String> key) throws SQLException {
        dropKeyTable();
        if (!TargetTables.isEmpty(connection, table)) {
            TargetTables.executeAll(
                    connection, dialect.createKeyTable(table.name(), key, name, COMMENT_PREFIX + source));
            keyTable = dialect.describe(connection, name);
        }
    }

    /** The condition that the snapshot did not meet a row of a table. */
    public String staleRowCondition(TargetTable table) {
        String quotedTable = dialect.quote(table.name());
        String same = keyTable.orElseThrow().columns().stream()
                .map(column -> dialect.quote(column.name()))
                .map(column -> "seen." + column + " = " + quotedTable + "." + column)
                .collect(Collectors.joining(" AND "));
        return "NOT EXISTS (SELECT 1 FROM " + dialect.quote(name) + " seen WHERE " + same + ")";
    }

    /** Reads the table of keys again, after it has been altered. */
    public void refresh() throws SQLException {
        keyTable = dialect.describe(connection, name);
    }

    public void dropKeyTable() throws SQLException {
        if (keyTable.isPresent()) {
            TargetTables.executeAll(connection, List.of("DROP TABLE " + dialect.quote(name)));
            dialect.discardPreparedStatements(connection);
            keyTable = Optional.empty();
        }
    }
}
