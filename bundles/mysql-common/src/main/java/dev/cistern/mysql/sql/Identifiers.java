package dev.cistern.mysql.sql;

import dev.cistern.api.model.TableId;

/** Quotes identifiers for use in MySQL statements. */
public final class Identifiers {
    private Identifiers() {}

    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static String quote(TableId table) {
        return quote(table.database()) + "." + quote(table.table());
    }
}
