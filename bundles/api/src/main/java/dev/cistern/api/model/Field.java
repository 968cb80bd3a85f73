package dev.cistern.api.model;

/**
 * Identifies an item of metadata that a record carries besides its row images. Consumers skip fields that they do not
 * know, so fields can be added. Ids from 1000 up are reserved for third-party readers.
 *
 * @param id a positive number, which is stored in logs
 */
public record Field(int id) {
    /** Text, on {@code begin}: the source's id of the transaction. */
    public static final Field TRANSACTION = new Field(1);
    /** Number, on {@code begin}: the commit time at the source, in microseconds since 1970 UTC. */
    public static final Field TIME = new Field(2);
    /** Text, on {@code commit}: where the transaction ends in the source's log. */
    public static final Field POSITION = new Field(3);
    /** Text, on {@code ddl} and {@code statement}: the SQL that the source ran. */
    public static final Field SQL = new Field(4);
    /** Text, on {@code ddl}: the table's previous name. */
    public static final Field RENAMED_FROM = new Field(5);
    /** Text, on {@code ddl}: the table's previous database or schema, if a rename moved the table. */
    public static final Field MOVED_FROM = new Field(6);
    /** The number 1, on the {@code ddl} that drops a table. */
    public static final Field DROPPED = new Field(7);
    /** Text, on {@code gap} and on the {@code snapshot-end} of a failed snapshot: the cause. */
    public static final Field REASON = new Field(8);
    /** Text, on {@code snapshot-end}: an {@link Outcome}. */
    public static final Field OUTCOME = new Field(9);
    /**
     * Text, on {@code ddl}: how the statement may have changed rows without logging them, as a phrase that completes a
     * sentence starting with "DDL".
     */
    public static final Field UNLOGGED = new Field(10);
    /** Text, on {@code ddl}: the encoded {@link ColumnChanges}, if the reader knows them. */
    public static final Field COLUMN_CHANGES = new Field(11);

    /** The number 1, on the {@code ddl} that creates an empty table. */
    public static final Field CREATED = new Field(12);

    /** The number 1, on a row change that the source did not log, such as a cascade or a difference that a read found. */
    public static final Field DERIVED = new Field(13);

    /**
     * The number 1, on a {@code truncate} that follows a derived delete for each of the table's rows, and on those
     * deletes. A consumer needs either the deletes or the truncation.
     */
    public static final Field EXPANDED = new Field(14);
    /** Text, on {@code ddl}: the encoded {@link ColumnFills}, if the reader knows any. */
    public static final Field FILLS = new Field(15);
    /** The number 1, on a {@code ddl} with {@link #UNLOGGED}: a derived change stands for each row that differs. */
    public static final Field DIFFERENCES_FOLLOW = new Field(16);
    /**
     * The number 1, on a {@code ddl} with {@link #UNLOGGED}: the store takes a snapshot of the table. Also on a
     * {@linkplain LogRecord#isDeleteBeforeSnapshot delete before a snapshot}.
     */
    public static final Field SNAPSHOT_FOLLOWS = new Field(17);

    /** Text, on a {@code ddl} with {@link #UNLOGGED}: the encoded {@link RemovedRange}s, if they are all that it did. */
    public static final Field REMOVED_RANGES = new Field(18);

    /** Text, on {@code message}: the prefix that the application gave it. */
    public static final Field PREFIX = new Field(19);

    /** Bytes, on {@code message}. */
    public static final Field CONTENT = new Field(20);

    /** Text, on {@code message}: the database in which it was written. */
    public static final Field DATABASE = new Field(21);

    /** The number 1, on {@code gap}: the table was created during capture, and the missing changes are its first. */
    public static final Field NEW_TABLE = new Field(22);

    /** Number: the id of the server on which the transaction first ran. */
    public static final Field SERVER_ID = new Field(32);
    /** Text: the source's log file. */
    public static final Field LOG_FILE = new Field(33);
    /** Number: the offset in {@link #LOG_FILE}, or the LSN or SCN. */
    public static final Field LOG_OFFSET = new Field(34);
    /** Number: the row's index within its log event; omitted for the first row. */
    public static final Field ROW_INDEX = new Field(35);
    /** Number: the id of the connection that made the change. */
    public static final Field THREAD = new Field(36);
    /** The number 1 if the transaction's id is a GTID. */
    public static final Field HAS_GTID = new Field(37);
    /**
     * Number, on {@code begin}: an LSN at or after the end of the previous transaction, and before the end of this
     * transaction.
     */
    public static final Field PREVIOUS_END = new Field(38);

    public Field {
        if (id <= 0) {
            throw new IllegalArgumentException("A field's id is positive: " + id);
        }
    }
}
