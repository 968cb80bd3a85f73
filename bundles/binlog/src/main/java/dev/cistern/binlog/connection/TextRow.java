package dev.cistern.binlog.connection;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.PackedInteger;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The current row of a text-protocol result set. It points into the connection's buffer and is reused for every row.
 */
public final class TextRow {
    private static final byte[] NULL = {(byte) 0xFB};

    private final ByteReader value = new ByteReader();
    private final int[] offsets;
    private final int[] lengths;
    private byte[] data = NULL;

    TextRow(int columns) {
        offsets = new int[columns];
        lengths = new int[columns];
    }

    TextRow read(ByteReader in) {
        data = in.array();
        for (int i = 0; i < offsets.length; i++) {
            boolean isNull = data[in.position()] == NULL[0] && in.take(NULL);
            lengths[i] = isNull ? -1 : PackedInteger.read(in);
            offsets[i] = in.skip(Math.max(0, lengths[i]));
        }
        return this;
    }

    public boolean isNull(int column) {
        return lengths[column] < 0;
    }

    /** Returns a column's bytes, which are empty for NULL. The returned reader is reused by the next call. */
    public ByteReader value(int column) {
        return value.reset(data, offsets[column], Math.max(0, lengths[column]));
    }

    /** Returns all the columns as text, with NULL as the empty string. */
    List<String> texts() {
        return IntStream.range(0, offsets.length)
                .mapToObj(column -> value(column).utf8(Math.max(0, lengths[column])))
                .toList();
    }
}
