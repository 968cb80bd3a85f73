package dev.cistern.reader.mysql.decode;

/** What the reader does with a row change that the server logged as SQL text instead of as row events. */
public enum StatementPolicy {
    /** Stop the store, because the changed rows are not in the binlog. */
    FAIL,
    /** Store the SQL as a {@code statement} record. */
    RECORD,
    /** Skip the SQL. Only for OceanBase's binlog service, which always logs the rows too. */
    IGNORE
}
