package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.Map;
import java.util.Set;

/**
 * The definitions of a server's databases and tables at one moment, from which a schema history starts.
 *
 * @param databases the default character set of each database
 * @param partialDatabases the databases for which some tables are omitted
 */
public record SchemaBaseline(
        Map<String, MySqlCharset> databases, Set<String> partialDatabases, Map<TableId, TableState> tables) {}
