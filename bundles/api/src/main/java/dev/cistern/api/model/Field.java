package dev.cistern.api.model;

/**
 * Names a fact that a record carries beside its rows. Fields that a consumer does not know are skipped, so the set can
 * grow. Ids from 1000 up are free for readers of other projects.
 *
 * @param id positive; stored in logs
 */
public record Field(int id) {
    /** Text, on {@code begin}: the source's id of the transaction. */
    public static final Field TRANSACTION = new Field(1);
    /** Number, on {@code begin}: the commit time at the source, in microseconds since 1970 UTC. */
    public static final Field TIME = new Field(2);
    /** Text, on {@code commit}: where the transaction ends in the source's log. */
    public static final Field POSITION = new Field(3);
    /** Text, on {@code ddl} and {@code statement}. */
    public static final Field SQL = new Field(4);
    /** Text, on {@code ddl}: the table's former name. */
    public static final Field RENAMED_FROM = new Field(5);
    /** Text, on {@code ddl}: the table's former database or schema, if the rename moved it. */
    public static final Field MOVED_FROM = new Field(6);
    /** The number 1, on the {@code ddl} that drops a table. */
    public static final Field DROPPED = new Field(7);
    /** Text, on {@code gap}, and on the {@code snapshot-end} of a copy that failed. */
    public static final Field REASON = new Field(8);
    /** Text, on {@code snapshot-end}: an {@link Outcome}. */
    public static final Field OUTCOME = new Field(9);
    /** Text, on {@code ddl}: what it did to rows that the log does not hold, as words that follow "DDL". */
    public static final Field UNLOGGED = new Field(10);
    /** Text, on {@code ddl}: {@link ColumnChanges}, where the reader knows them. */
    public static final Field COLUMN_CHANGES = new Field(11);

    /** Number: the id of the server on which the transaction first ran. */
    public static final Field SERVER_ID = new Field(32);
    /** Text: the source's log file. */
    public static final Field LOG_FILE = new Field(33);
    /** Number: the offset in that file, or the LSN or SCN. */
    public static final Field LOG_OFFSET = new Field(34);
    /** Number: the row's index within its event; left out for the first. */
    public static final Field ROW_INDEX = new Field(35);
    /** Number: the id of the connection that made the change. */
    public static final Field THREAD = new Field(36);
    /** The number 1 if the transaction's id is a GTID. */
    public static final Field HAS_GTID = new Field(37);
    /** Number, on {@code begin}: an LSN at or after the end of the transaction before, and before this one's. */
    public static final Field PREVIOUS_END = new Field(38);

    public Field {
        if (id <= 0) {
            throw new IllegalArgumentException("A field's id is positive: " + id);
        }
    }
}
