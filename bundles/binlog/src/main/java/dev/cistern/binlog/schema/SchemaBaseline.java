package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.Map;
import java.util.Set;

/**
 * Definitions from outside the log, as of one moment.
 *
 * @param databases with the character set that a new table gets
 * @param partial the databases of which some tables are left out
 */
public record SchemaBaseline(
        Map<String, MySqlCharset> databases, Set<String> partial, Map<TableId, TableState> tables) {}
