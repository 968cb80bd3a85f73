package dev.cistern.reader.mysql.partition;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.schema.MySqlCatalogue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the range partitions that a server's tables have now. */
public record PartitionCatalogue(MySqlConnections server) {
    private static final String FROM = " FROM information_schema.PARTITIONS WHERE PARTITION_METHOD LIKE 'RANGE%'";

    private static final String PARTITIONS = "SELECT PARTITION_EXPRESSION, PARTITION_NAME, PARTITION_DESCRIPTION" + FROM
            + " AND TABLE_SCHEMA = ? AND TABLE_NAME = ? AND COALESCE(SUBPARTITION_ORDINAL_POSITION, 1) = 1"
            + " ORDER BY PARTITION_ORDINAL_POSITION";

    List<TableId> partitionedTables() {
        return server.queryRows("SELECT DISTINCT TABLE_SCHEMA, TABLE_NAME" + FROM).stream()
                .map(row -> TableId.of(row.get(0), row.get(1)))
                .toList();
    }

    /** Leaves out a table that has no range partitions, that is locked, or that the account may not read. */
    Map<TableId, RangePartitions> read(Collection<TableId> tables) {
        return server.call(connection -> {
            Map<TableId, RangePartitions> found = new HashMap<>();
            // Capture waits meanwhile, so a table that an application has locked is given up soon.
            MySqlServerInfo.queryRows(connection, "SET sql_mode = '', autocommit = 0, lock_wait_timeout = 2");
            for (TableId table : tables) {
                if (MySqlCatalogue.lockDefinition(connection, table)) {
                    read(connection, table).ifPresent(partitions -> found.put(table, partitions));
                }
                MySqlServerInfo.queryRows(connection, "ROLLBACK");
            }
            return found;
        });
    }

    private static Optional<RangePartitions> read(Connection connection, TableId table) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(PARTITIONS)) {
            statement.setString(1, table.database());
            statement.setString(2, table.table());
            List<RangePartitions.Partition> partitions = new ArrayList<>();
            String expression = "";
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    expression = rows.getString(1);
                    partitions.add(new RangePartitions.Partition(rows.getString(2), rows.getString(3)));
                }
            }
            return partitions.isEmpty() ? Optional.empty() : Optional.of(new RangePartitions(expression, partitions));
        }
    }
}
