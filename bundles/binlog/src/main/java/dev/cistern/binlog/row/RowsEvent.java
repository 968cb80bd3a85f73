package dev.cistern.binlog.row;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Op;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.event.PackedInteger;
import dev.cistern.binlog.event.Zlib;
import dev.cistern.binlog.table.TableMap;

/** A row event, opened as far as its rows: which columns each side of them holds. */
final class RowsEvent {
    /** One side of the rows. Its bitmap of nulls counts only the columns that it holds. */
    static final class Image {
        private final byte[] data;
        private final int presence;
        private final int nullBytes;

        private Image(ByteReader in, int columns) {
            data = in.array();
            presence = in.skip((columns + 7) / 8);
            int present = 0;
            for (int i = 0; i < columns; i++) {
                present += holds(i) ? 1 : 0;
            }
            nullBytes = (present + 7) / 8;
        }

        boolean holds(int column) {
            return isSet(data, presence, column);
        }

        int nullBytes() {
            return nullBytes;
        }
    }

    private final Op op;
    private final boolean partial;
    private final Image first;
    private final Image second;
    private final ByteReader rows;

    RowsEvent(Event event, int columns) {
        op = requireNonNull(event.type().rowOp());
        partial = event.type() == EventType.PARTIAL_UPDATE_ROWS;
        ByteReader in = event.body();
        in.skip(TableMap.HEAD_BYTES);
        if (event.type().hasExtraRowData()) {
            in.skip((int) in.littleEndian(2) - 2);
        }
        if (PackedInteger.read(in) != columns) {
            throw CorruptEventException.of("it does not have as many columns as its table map");
        }
        first = new Image(in, columns);
        second = op == Op.UPDATE ? new Image(in, columns) : first;
        rows = event.type().isCompressed() ? Zlib.inflate(in) : in;
    }

    static boolean isSet(byte[] data, int bitmap, int bit) {
        return (data[bitmap + (bit >> 3)] & (1 << (bit & 7))) != 0;
    }

    Op op() {
        return op;
    }

    /** Whether its after images may hold edits to JSON documents. */
    boolean isPartial() {
        return partial;
    }

    Image first() {
        return first;
    }

    /** An update's after image. */
    Image second() {
        return second;
    }

    /** There is at least one: an insert of only defaults under a minimal row image is a row of no bytes. */
    ByteReader rows() {
        return rows;
    }

    void requireProgressFrom(int rowStart) {
        if (rows.position() == rowStart && rows.hasRemaining()) {
            throw CorruptEventException.of("its rows have no columns");
        }
    }
}
