package dev.cistern.reader.db2.log;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.List;

/**
 * The effect of a log record on one row or one table. Changes are buffered in this form until their commit.
 *
 * @param tableIds the table space id in the upper 16 bits, and the table id in the lower 16
 * @param detail the RID for a row change; for other kinds, see {@link Kind}
 * @param decomposed whether this is half of an update that Db2 logged as a delete and an insert
 * @param before the raw before image; empty if there is none
 * @param after the raw after image, or the SQL text of a {@code STATEMENT}; empty if there is none
 */
public record Db2Change(
        Kind kind, Lri lri, int tableIds, long detail, boolean decomposed, ByteReader before, ByteReader after) {
    /**
     * The kinds of change. Ranges are compared, so the order matters: row changes, then definition changes, then the
     * rest. The detail of {@code DROP}, {@code TRUNCATE} and {@code NOT_LOGGED} holds the data object's ids.
     */
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        CREATE,
        ADD_COLUMNS,
        /** A column was altered or dropped. */
        ALTER_COLUMNS,
        RENAME,
        DROP,
        TRUNCATE,
        /** The text of a DDL statement, which Db2 logs only with LOG_DDL_STMTS. */
        STATEMENT,
        CAPTURE_ON,
        CAPTURE_OFF,
        LOAD,
        NOT_LOGGED,
        PARTITION_STATE,
        /** A log record with an unknown function identifier, which is the detail. */
        UNKNOWN,
        /** A row that Db2 could not decompress. The detail is the sqlcode. */
        COMPRESSED,
        /** A compensation record that matches no buffered change. */
        UNMATCHED;

        public boolean changesRow() {
            return compareTo(DELETE) <= 0;
        }

        /** Whether, after such a change, the table's ids may stand for another table or for other columns. */
        public boolean changesDefinition() {
            return compareTo(CREATE) >= 0 && compareTo(DROP) <= 0;
        }
    }

    static final ByteReader NO_IMAGE = new ByteReader();

    private static final List<Kind> KINDS = List.of(Kind.values());

    public Db2Change(Kind kind, Lri lri, int tableIds, long detail) {
        this(kind, lri, tableIds, detail, false, NO_IMAGE, NO_IMAGE);
    }

    public static int tableIds(int tableSpace, int table) {
        return tableSpace << 16 | (table & 0xFFFF);
    }

    public static String describe(int ids) {
        return "table " + (ids & 0xFFFF) + " of table space " + (ids >>> 16);
    }

    /** A key that is equal for a change and for the compensation record that undoes the change. */
    public byte[] undoKey() {
        Kind undone = kind == Kind.CAPTURE_OFF ? Kind.CAPTURE_ON : kind;
        return new ByteWriter(16)
                .put(KINDS.indexOf(undone))
                .putLittleEndian(tableIds, 4)
                .putLittleEndian(detail, 6)
                .toByteArray();
    }

    public ByteWriter writeTo(ByteWriter out) {
        out.put(KINDS.indexOf(kind)).putVarLong(lri.part1()).putVarLong(lri.part2());
        out.putLittleEndian(tableIds, 4).putSignedVarLong(detail).put(decomposed ? 1 : 0);
        return out.putSized(before.array(), before.position(), before.remaining())
                .putSized(after.array(), after.position(), after.remaining());
    }

    public static Db2Change read(ByteReader in) {
        return new Db2Change(
                KINDS.get(in.u8()),
                new Lri(in.varLong(), in.varLong()),
                (int) in.littleEndian(4),
                in.signedVarLong(),
                in.u8() != 0,
                in.slice(in.varInt()),
                in.slice(in.varInt()));
    }
}
