package dev.cistern.binlog.event;

import dev.cistern.api.model.Op;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The event types, with the codes used in event headers. Codes from 160 up are MariaDB's. */
public enum EventType {
    QUERY(2),
    STOP(3),
    ROTATE(4),
    INTVAR(5),
    APPEND_BLOCK(9),
    DELETE_FILE(11),
    RAND(13),
    USER_VAR(14),
    FORMAT_DESCRIPTION(15),
    XID(16),
    BEGIN_LOAD_QUERY(17),
    EXECUTE_LOAD_QUERY(18),
    TABLE_MAP(19),
    WRITE_ROWS_V1(23, Op.INSERT),
    UPDATE_ROWS_V1(24, Op.UPDATE),
    DELETE_ROWS_V1(25, Op.DELETE),
    INCIDENT(26),
    HEARTBEAT(27),
    ROWS_QUERY(29),
    WRITE_ROWS(30, Op.INSERT),
    UPDATE_ROWS(31, Op.UPDATE),
    DELETE_ROWS(32, Op.DELETE),
    GTID(33),
    ANONYMOUS_GTID(34),
    PREVIOUS_GTIDS(35),
    TRANSACTION_CONTEXT(36),
    VIEW_CHANGE(37),
    XA_PREPARE(38),
    PARTIAL_UPDATE_ROWS(39, Op.UPDATE),
    TRANSACTION_PAYLOAD(40),
    HEARTBEAT_V2(41),
    TAGGED_GTID(42),
    ANNOTATE_ROWS(160),
    BINLOG_CHECKPOINT(161),
    MARIADB_GTID(162),
    GTID_LIST(163),
    START_ENCRYPTION(164),
    COMPRESSED_QUERY(165),
    COMPRESSED_WRITE_ROWS(166, Op.INSERT),
    COMPRESSED_UPDATE_ROWS(167, Op.UPDATE),
    COMPRESSED_DELETE_ROWS(168, Op.DELETE),
    /** Any other code. */
    UNKNOWN(0);

    private static final EventType[] BY_CODE = new EventType[256];

    static {
        Arrays.fill(BY_CODE, UNKNOWN);
        for (EventType type : values()) {
            BY_CODE[type.code] = type;
        }
    }

    private final int code;
    private final @Nullable Op rowOp;

    EventType(int code) {
        this(code, null);
    }

    EventType(int code, @Nullable Op rowOp) {
        this.code = code;
        this.rowOp = rowOp;
    }

    static EventType of(int code) {
        return BY_CODE[code];
    }

    /** The operation of a row event, or null for any other event. */
    public @Nullable Op rowOp() {
        return rowOp;
    }

    public boolean hasStatement() {
        return this == QUERY || this == COMPRESSED_QUERY || this == EXECUTE_LOAD_QUERY;
    }

    /** Whether the event's statement or rows are compressed in MariaDB's {@link Zlib} format. */
    public boolean isCompressed() {
        return code >= COMPRESSED_QUERY.code;
    }

    /**
     * Whether this is a version 2 row event (MySQL 5.6 and later), which has variable-length extra data before the
     * columns.
     */
    public boolean hasExtraRowData() {
        return rowOp != null && code >= WRITE_ROWS.code && !isCompressed();
    }
}
