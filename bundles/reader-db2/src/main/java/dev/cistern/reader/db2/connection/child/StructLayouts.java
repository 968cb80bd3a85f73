package dev.cistern.reader.db2.connection.child;

/**
 * The sizes and field offsets of IBM's structs on 64-bit Linux. The sizes are those of the newest clients.
 *
 * <p>The prefixes stand for db2LRI ({@code LRI}), db2ReadLogStruct ({@code REQUEST}), db2ReadLogInfoStruct ({@code
 * INFO}), db2ReadLogFilterData, which precedes each log record in a buffer ({@code PREFIX}), and sqlca.
 */
public final class StructLayouts {
    public static final int LRI_SIZE = 24;
    public static final int LRI_TYPE = 0;
    public static final int LRI_PART1 = 8;
    public static final int LRI_PART2 = 16;

    public static final int REQUEST_SIZE = 64;
    public static final int REQUEST_ACTION = 0;
    public static final int REQUEST_START = 8;
    public static final int REQUEST_END = 16;
    public static final int REQUEST_BUFFER = 24;
    public static final int REQUEST_BUFFER_SIZE = 32;
    public static final int REQUEST_FILTER = 36;
    public static final int REQUEST_INFO = 40;

    public static final int INFO_SIZE = 152;
    public static final int INFO_INITIAL = 0;
    public static final int INFO_NEXT_START = 48;
    public static final int INFO_RECORDS = 96;
    public static final int INFO_BYTES = 100;
    public static final int INFO_OLDEST_IN_FLIGHT = 120;

    public static final int PREFIX_SIZE = 56;
    public static final int PREFIX_SQLCODE = 52;

    public static final int SQLCA_SIZE = 136;
    public static final int SQLCA_CODE = 12;
    public static final int SQLCA_TOKENS_LENGTH = 16;
    public static final int SQLCA_TOKENS = 18;
    public static final int SQLCA_STATE = 131;

    private StructLayouts() {}
}
