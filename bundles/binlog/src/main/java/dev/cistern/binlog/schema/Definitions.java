package dev.cistern.binlog.schema;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.text.MySqlCharset;
import java.util.Map;

/**
 * Definitions from outside the log, as of one moment.
 *
 * @param databases with the character set that a new table gets
 */
public record Definitions(Map<String, MySqlCharset> databases, Map<TableId, Knowledge> tables) {}
