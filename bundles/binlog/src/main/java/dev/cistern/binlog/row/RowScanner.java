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

/** Steps through the rows of one table map's events without decoding a value. It makes no object per row. */
public final class RowScanner {
    /** One side of the present row. */
    public static final class Side {
        private static final int ABSENT = -1;
        private static final int NULL = -2;

        private final int[] starts;
        private final int[] lengths;
        private byte[] data = new byte[0];
        private BitSet edited = new BitSet();

        private Side(int columns) {
            starts = new int[columns];
            lengths = new int[columns];
        }

        /** Whether the log has the column at all. */
        public boolean holds(int column) {
            return starts[column] != ABSENT;
        }

        public boolean isNull(int column) {
            return starts[column] == NULL;
        }

        /** Whether the column's bytes are the same in both. */
        public boolean agrees(int column, Side other) {
            int start = starts[column];
            int otherStart = other.starts[column];
            if (isEdited(column) || other.isEdited(column)) {
                return (isEdited(column) ? this : other).lengths[column] == 0;
            }
            if (start < 0 || otherStart < 0) {
                return start == otherStart;
            }
            return Arrays.equals(
                    data, start, start + lengths[column], other.data, otherStart, otherStart + other.lengths[column]);
        }

        /** Whether the value is a list of edits to the JSON document on the other side. */
        public boolean isEdited(int column) {
            return starts[column] >= 0 && edited.get(column);
        }

        /** Without the length before it. */
        public ByteReader value(int column) {
            return new ByteReader(data, starts[column], lengths[column]);
        }
    }

    private final int[] prefixes;
    private final int[] widths;
    private final int[] jsonColumns;
    private final Side before;
    private final Side after;

    public RowScanner(TableMap map) {
        List<WireColumn> columns = map.columns();
        prefixes = columns.stream().mapToInt(ValueDecoders::prefixBytes).toArray();
        widths = IntStream.range(0, prefixes.length)
                .map(i -> prefixes[i] == 0 ? ValueDecoders.fixedBytes(columns.get(i)) : 0)
                .toArray();
        jsonColumns = IntStream.range(0, prefixes.length)
                .filter(i -> columns.get(i).type() == WireType.JSON)
                .toArray();
        before = new Side(prefixes.length);
        after = new Side(prefixes.length);
    }

    /** Of a row event: whether its statement ran with {@code foreign_key_checks} off. */
    public static boolean skipsForeignKeys(Event event) {
        ByteReader body = event.bodyStart();
        body.skip(TableMap.HEAD_BYTES - 2);
        return (body.u8() & 0x02) != 0;
    }

    /** The row as it was; not set in an insert. */
    public Side before() {
        return before;
    }

    /** The row as it became; not set in a delete. */
    public Side after() {
        return after;
    }

    /** Calls an action at each row of an event, and returns their number. */
    public int forEach(Event event, Runnable action) {
        RowsEvent images = new RowsEvent(event, prefixes.length);
        ByteReader in = images.rows();
        int count = 0;
        after.edited.clear();
        do {
            int start = in.position();
            read(images.first(), in, images.op() == Op.INSERT ? after : before);
            if (images.op() == Op.UPDATE) {
                if (images.isPartial()) {
                    BitSet byPlace = PartialJson.readEdited(in, jsonColumns.length);
                    for (int place = 0; place < jsonColumns.length; place++) {
                        after.edited.set(jsonColumns[place], byPlace.get(place));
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

    private void read(RowsEvent.Image image, ByteReader in, Side side) {
        side.data = in.array();
        int nulls = in.skip(image.nullBytes());
        int present = 0;
        for (int i = 0; i < prefixes.length; i++) {
            if (!image.holds(i)) {
                side.starts[i] = Side.ABSENT;
            } else if (RowsEvent.isSet(side.data, nulls, present++)) {
                side.starts[i] = Side.NULL;
            } else {
                side.lengths[i] = prefixes[i] == 0 ? widths[i] : (int) in.littleEndian(prefixes[i]);
                side.starts[i] = in.skip(side.lengths[i]);
            }
        }
    }
}
