package dev.cistern.sink.jdbc.connection;

/**
 * The fixed properties of a database product that the sink writes to.
 *
 * @param name the product's name, for messages
 * @param hasSchemas whether a namespace is a schema inside a database (PostgreSQL) rather than a database (MySQL)
 * @param commitsAtDdl whether DDL commits the open transaction implicitly
 * @param indexesRowComparisons whether a condition such as {@code (a, b) > (1, 2)} reads a range of an index
 * @param nestsSavepoints whether a savepoint hides an earlier one of the same name, instead of replacing it
 * @param pipelinesStatements whether a statement may be sent before the last one is answered, which some proxies for MySQL refuse
 */
public record TargetProduct(
        String name,
        int defaultPort,
        boolean hasSchemas,
        boolean commitsAtDdl,
        boolean supportsZeroDates,
        boolean indexesRowComparisons,
        boolean nestsSavepoints,
        boolean pipelinesStatements) {}
