package dev.cistern.reader.postgres.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.CellWriter;

/** The kind, offset and length of each column in a pgoutput TupleData. One instance is reused for every row. */
final class Tuple {
    private static final byte[] NOTHING = {};

    private final ByteReader value = new ByteReader();
    private final int[] kinds;
    private final int[] offsets;
    private final int[] lengths;
    private byte[] data = NOTHING;

    Tuple(int columns) {
        kinds = new int[columns];
        offsets = new int[columns];
        lengths = new int[columns];
    }

    void read(ByteReader in) {
        if (in.bigEndian(2) != kinds.length) {
            throw new IllegalArgumentException("a row does not have its table's " + kinds.length + " columns");
        }
        data = in.array();
        for (int i = 0; i < kinds.length; i++) {
            kinds[i] = in.u8();
            lengths[i] = kinds[i] == 't' ? (int) in.bigEndian(4) : 0;
            offsets[i] = in.skip(lengths[i]);
        }
    }

    /** Drops the reference to the message. Otherwise each table would retain its last message, however large. */
    void release() {
        data = NOTHING;
        value.reset(NOTHING, 0, 0);
    }

    boolean isNull(int column) {
        return kinds[column] == 'n';
    }

    void write(int column, ValueParser parser, CellWriter cells) {
        switch (kinds[column]) {
            case 't' -> parser.parse(value.reset(data, offsets[column], lengths[column]), cells);
            case 'n' -> cells.sqlNull();
            // An unchanged TOAST value, which the server does not send.
            case 'u' -> cells.absent();
            default -> throw new IllegalArgumentException("a value has the unknown kind " + kinds[column]);
        }
    }
}
