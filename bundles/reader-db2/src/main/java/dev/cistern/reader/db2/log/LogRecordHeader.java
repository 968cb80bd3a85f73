package dev.cistern.reader.db2.log;

import dev.cistern.api.bytes.ByteReader;

/**
 * The log manager header, with which every log record starts.
 *
 * <pre>
 * length:4  type:2  flags:2  (not read):24  transactionId:6  (not read):2
 * </pre>
 *
 * <p>The header of a compensation record has 16 more bytes, or 24 if the record is propagatable.
 *
 * @param length the length of the whole log record in bytes
 * @param transactionId six opaque bytes
 */
public record LogRecordHeader(int length, int type, int flags, long transactionId) {
    /** The groups of log record types that the reader treats alike. */
    public enum Kind {
        COMPONENT,
        COMMIT,
        ABORT,
        PREPARE,
        SUBTRANSACTION,
        LOAD,
        IGNORED
    }

    private static final int NORMAL = 0x4E;
    private static final int COMPENSATION = 0x43;
    private static final int COMMIT_WITHOUT_TIME = 0x51;
    private static final int PROPAGATABLE = 0x02;
    private static final int SINGULAR = 0x10;

    /** Reads a header, and leaves {@code in} at the start of the body. */
    public static LogRecordHeader read(ByteReader in) {
        int length = (int) in.littleEndian(4);
        int type = (int) in.littleEndian(2);
        int flags = (int) in.littleEndian(2);
        in.skip(24);
        long transactionId = in.bigEndian(6);
        in.skip(2 + (type != COMPENSATION ? 0 : (flags & PROPAGATABLE) == 0 ? 16 : 24));
        return new LogRecordHeader(length, type, flags, transactionId);
    }

    public Kind kind() {
        return switch (type) {
            case NORMAL, COMPENSATION, 0x52, 0x55, 0x69 -> Kind.COMPONENT;
            // 0x8A is a commit that also lists files to remove.
            case 0x84, 0x8A, 0x85, 0x86, 0x87, COMMIT_WITHOUT_TIME -> Kind.COMMIT;
            case 0x41, 0x49 -> Kind.ABORT;
            case 0x7B, 0x7C, 0x7D, 0x7E -> Kind.PREPARE;
            case 0x46 -> Kind.SUBTRANSACTION;
            case 0x4A -> Kind.LOAD;
            case 0x42, 0x72, 0x8B, 0x91, 0x4F, 0x6F, 0x56, 0x57, 0x92, 0x93, 0x71, 0x89 -> Kind.IGNORED;
            default ->
                throw Db2LogRecord.malformed("The log record has the unknown type 0x" + Integer.toHexString(type));
        };
    }

    public boolean isCompensation() {
        return type == COMPENSATION;
    }

    /** Whether this is a normal or a compensation record. Such a record may change a row; others are informational. */
    boolean isUndoable() {
        return type == NORMAL || type == COMPENSATION;
    }

    /** Whether the record stands alone, so that no commit or abort record follows. */
    public boolean isSingular() {
        return (flags & SINGULAR) != 0;
    }

    public boolean hasTime() {
        return kind() == Kind.COMMIT && type != COMMIT_WITHOUT_TIME;
    }
}
