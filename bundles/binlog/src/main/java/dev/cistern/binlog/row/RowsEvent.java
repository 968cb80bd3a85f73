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

/**
 * A row event that has been parsed up to its rows.
 *
 * @param isPartial whether the after images may hold edits to JSON documents
 * @param first the after image of an insert, or the before image of an update or a delete
 * @param second an update's after image
 * @param rows the bytes of the rows. There is always at least one row, even if there are no bytes: with a minimal row
 *     image, an insert of only default values is an empty row.
 */
record RowsEvent(Op op, boolean isPartial, Image first, Image second, ByteReader rows) {
    /** The columns that the before or after images include. A row's null bitmap has bits only for these columns. */
    static final class Image {
        private final byte[] data;
        private final int presenceOffset;
        private final int nullBytes;

        private Image(ByteReader in, int columns) {
            data = in.array();
            presenceOffset = in.skip((columns + 7) / 8);
            int present = 0;
            for (int i = 0; i < columns; i++) {
                present += isPresent(i) ? 1 : 0;
            }
            nullBytes = (present + 7) / 8;
        }

        boolean isPresent(int column) {
            return isSet(data, presenceOffset, column);
        }

        int nullBytes() {
            return nullBytes;
        }
    }

    static RowsEvent of(Event event, int columns) {
        Op op = requireNonNull(event.type().rowOp());
        ByteReader in = event.body();
        in.skip(TableMap.POST_HEADER_BYTES);
        if (event.type().hasExtraRowData()) {
            in.skip((int) in.littleEndian(2) - 2);
        }
        if (PackedInteger.read(in) != columns) {
            throw CorruptEventException.of("it does not have as many columns as its table map");
        }
        Image first = new Image(in, columns);
        Image second = op == Op.UPDATE ? new Image(in, columns) : first;
        ByteReader rows = event.type().isCompressed() ? Zlib.inflate(in) : in;
        return new RowsEvent(op, event.type() == EventType.PARTIAL_UPDATE_ROWS, first, second, rows);
    }

    static boolean isSet(byte[] data, int bitmap, int bit) {
        return (data[bitmap + (bit >> 3)] & (1 << (bit & 7))) != 0;
    }

    /** Fails if a row consumed no bytes although more remain, which would otherwise loop forever. */
    void requireProgressFrom(int rowStart) {
        if (rows.position() == rowStart && rows.hasRemaining()) {
            throw CorruptEventException.of("its rows have no columns");
        }
    }
}
