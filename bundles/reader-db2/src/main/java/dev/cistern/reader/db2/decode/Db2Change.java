package dev.cistern.reader.db2.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.reader.db2.position.Lri;
import java.util.List;

/**
 * What a record does to one row or one table. Images are raw, and empty where there is none.
 *
 * @param table the table space's id and the table's, in 16 bits each
 * @param detail the RID of a row, or the number that goes with another kind
 * @param decomposed whether it is half of an update that was logged as a delete and an insert
 * @param after also the text of a statement
 */
public record Db2Change(
        Kind kind, Lri lri, int table, long detail, boolean decomposed, ByteReader before, ByteReader after) {
    /** The kinds. */
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        CREATE,
        ADD_COLUMNS,
        /** Alters or drops a column. */
        RESHAPE,
        RENAME,
        DROP,
        TRUNCATE,
        STATEMENT,
        CAPTURE_ON,
        CAPTURE_OFF,
        LOAD,
        NOT_LOGGED,
        PARTITION_STATE,
        /** Its function is the detail. */
        UNKNOWN,
        /** Its sqlcode is the detail. */
        COMPRESSED,
        /** A compensation that matches no change. */
        UNMATCHED;

        /** Whether the ids may mean another table, or other columns, from here on. */
        public boolean defines() {
            return compareTo(CREATE) >= 0 && compareTo(DROP) <= 0;
        }
    }

    static final ByteReader NOTHING = new ByteReader();

    private static final List<Kind> KINDS = List.of(Kind.values());

    public Db2Change(Kind kind, Lri lri, int table, long detail) {
        this(kind, lri, table, detail, false, NOTHING, NOTHING);
    }

    public static int table(int tableSpace, int table) {
        return tableSpace << 16 | (table & 0xFFFF);
    }

    public static String describe(int table) {
        return "table " + (table & 0xFFFF) + " of table space " + (table >>> 16);
    }

    /** What its compensation knows it by. */
    public byte[] undoKey() {
        Kind undone = kind == Kind.CAPTURE_OFF ? Kind.CAPTURE_ON : kind;
        return new ByteWriter(16)
                .put(KINDS.indexOf(undone))
                .putLittleEndian(table, 4)
                .putLittleEndian(detail, 6)
                .toByteArray();
    }

    public ByteWriter writeTo(ByteWriter out) {
        out.put(KINDS.indexOf(kind))
                .putVarLong(lri.part1())
                .putVarLong(lri.part2())
                .putLittleEndian(table, 4)
                .putSignedVarLong(detail)
                .put(decomposed ? 1 : 0);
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
