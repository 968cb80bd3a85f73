package dev.cistern.sink.jdbc.dialect;

/**
 * A table's name in the target.
 *
 * @param namespace a schema of PostgreSQL, or a database of MySQL
 */
public record TableName(String namespace, String table) {
    @Override
    public String toString() {
        return namespace + "." + table;
    }
}
