package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Op;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.binlog.table.WireColumn;
import dev.cistern.mysql.sql.WireType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Iterates over the rows of one table map's events, and locates each value without decoding it. It allocates no object
 * per row. Not thread-safe.
 */
public final class RowScanner {
    /** The before or after image of the current row. It is reused for every row. */
    public static final class RowImage {
        private static final int ABSENT = -1;
        private static final int NULL = -2;

        private final int[] starts;
        private final int[] lengths;
        private byte[] data = new byte[0];
        private BitSet edited = new BitSet();

        private RowImage(int columns) {
            starts = new int[columns];
            lengths = new int[columns];
        }

        /** Whether the image includes the column, which depends on {@code binlog_row_image}. */
        public boolean isPresent(int column) {
            return starts[column] != ABSENT;
        }

        public boolean isNull(int column) {
            return starts[column] == NULL;
        }

        /** Whether the column has the same bytes in both images. An empty list of JSON edits counts as the same. */
        public boolean valueEquals(int column, RowImage other) {
            int start = starts[column];
            int otherStart = other.starts[column];
            if (isPartialJson(column) || other.isPartialJson(column)) {
                return (isPartialJson(column) ? this : other).lengths[column] == 0;
            }
            if (start < 0 || otherStart < 0) {
                return start == otherStart;
            }
            return Arrays.equals(
                    data, start, start + lengths[column], other.data, otherStart, otherStart + other.lengths[column]);
        }

        /** Whether the value is a list of edits to the JSON document in the before image. */
        public boolean isPartialJson(int column) {
            return starts[column] >= 0 && edited.get(column);
        }

        /** Returns the value's bytes, without the length prefix. */
        public ByteReader value(int column) {
            return new ByteReader(data, starts[column], lengths[column]);
        }
    }

    private final int[] prefixBytes;
    private final int[] fixedBytes;
    private final int[] jsonColumns;
    private final RowImage before;
    private final RowImage after;

    public RowScanner(TableMap map) {
        List<WireColumn> columns = map.columns();
        prefixBytes = columns.stream().mapToInt(ValueDecoders::prefixBytes).toArray();
        fixedBytes = columns.stream().mapToInt(ValueDecoders::fixedBytes).toArray();
        jsonColumns = IntStream.range(0, prefixBytes.length)
                .filter(i -> columns.get(i).type() == WireType.JSON)
                .toArray();
        before = new RowImage(prefixBytes.length);
        after = new RowImage(prefixBytes.length);
    }

    /** Whether a row event's statement ran with {@code foreign_key_checks} off. */
    public static boolean foreignKeyChecksDisabled(Event event) {
        ByteReader body = event.bodyPrefix();
        body.skip(TableMap.POST_HEADER_BYTES - 2);
        return (body.u8() & 0x02) != 0;
    }

    /** The before image, which is undefined for an insert. */
    public RowImage before() {
        return before;
    }

    /** The after image, which is undefined for a delete. */
    public RowImage after() {
        return after;
    }

    /** Runs the action for each row of an event, and returns the number of rows. */
    public int forEach(Event event, Runnable action) {
        RowsEvent images = RowsEvent.of(event, prefixBytes.length);
        ByteReader in = images.rows();
        int count = 0;
        after.edited.clear();
        do {
            int start = in.position();
            read(images.first(), in, images.op() == Op.INSERT ? after : before);
            if (images.op() == Op.UPDATE) {
                if (images.isPartial()) {
                    BitSet byJsonIndex = PartialJson.readEdited(in, jsonColumns.length);
                    for (int jsonIndex = 0; jsonIndex < jsonColumns.length; jsonIndex++) {
                        after.edited.set(jsonColumns[jsonIndex], byJsonIndex.get(jsonIndex));
                    }
                }
                read(images.second(), in, after);
            }
            images.requireProgressFrom(start);
            action.run();
            count++;
        } while (in.hasRemaining());
        return count;
    }

    private void read(RowsEvent.Image image, ByteReader in, RowImage target) {
        target.data = in.array();
        int nulls = in.skip(image.nullBytes());
        int present = 0;
        for (int i = 0; i < prefixBytes.length; i++) {
            if (!image.isPresent(i)) {
                target.starts[i] = RowImage.ABSENT;
            } else if (RowsEvent.isSet(target.data, nulls, present++)) {
                target.starts[i] = RowImage.NULL;
            } else {
                target.lengths[i] = prefixBytes[i] == 0 ? fixedBytes[i] : (int) in.littleEndian(prefixBytes[i]);
                target.starts[i] = in.skip(target.lengths[i]);
            }
        }
    }
}
