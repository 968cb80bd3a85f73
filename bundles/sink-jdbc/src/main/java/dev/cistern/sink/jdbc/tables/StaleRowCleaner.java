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

    private static final String MARK = "Keys that Cistern's snapshot has met in ";

    private final TargetConnection link;
    private final Dialect dialect;
    private final TableName name;
    private Optional<TargetTable> seen;

    /** It goes on with a sweep that an earlier writer began. */
    public StaleRowCleaner(TargetConnection link, String sink, String logId) throws SQLException {
        this.link = link;
        dialect = link.dialect();
        String id =
                UUID.nameUUIDFromBytes((sink + "\n" + logId).getBytes(UTF_8)).toString();
        name = new TableName(dialect.ownNamespace(link), PREFIX + id.replace("-", ""));
        seen = dialect.describe(link, name);
        link.commit();
    }

    public boolean isUnderWay() {
        return seen.isPresent();
    }

    /** Where the keys of a table go, if it is being swept. */
    public Optional<TargetTable> keysOf(TableId source) {
        return seen.filter(table -> table.comment().equals(MARK + source));
    }

    /** Whether the keys so far can stand beside those of a table as it is now. */
    public boolean fits(TargetTable table, List<String> key) {
        return seen.filter(keys -> keys.columns().size() == key.size()
                        && keys.columns().stream()
                                .allMatch(column -> key.contains(column.name())
                                        && table.column(column.name(), key)
                                                .filter(own -> own.type().equals(column.type()))
                                                .isPresent()))
                .isPresent();
    }

    /** An empty table needs none. */
    public void begin(TableId source, TargetTable table, List<String> key) throws SQLException {
        abandon();
        if (!TargetTables.isEmpty(link, table)) {
            TargetTables.run(link, dialect.createKeysOf(table.name(), key, name, MARK + source));
            seen = dialect.describe(link, name);
        }
    }

    /** The condition that the snapshot did not meet a row of a table. */
    public String unseenIn(TargetTable table) {
        String copy = dialect.quote(table.name());
        String same = seen.orElseThrow().columns().stream()
                .map(column -> dialect.quote(column.name()))
                .map(column -> "seen." + column + " = " + copy + "." + column)
                .collect(Collectors.joining(" AND "));
        return "NOT EXISTS (SELECT 1 FROM " + dialect.quote(name) + " seen WHERE " + same + ")";
    }

    /** Reads the table of keys again, after it has been altered. */
    public void refresh() throws SQLException {
        seen = dialect.describe(link, name);
    }

    public void abandon() throws SQLException {
        if (seen.isPresent()) {
            TargetTables.run(link, List.of("DROP TABLE " + dialect.quote(name)));
            dialect.forgetStatements(link);
            seen = Optional.empty();
        }
    }
}
