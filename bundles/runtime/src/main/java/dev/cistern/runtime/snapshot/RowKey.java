package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;

/** The values of a row's key, as cells. Equal values have equal bytes, whatever a collation makes of them. */
record RowKey(ByteBuffer cells) {
    static RowKey of(Row row, List<Integer> key) {
        ByteWriter out = new ByteWriter(32);
        CellWriter cells = new CellWriter(out);
        for (int column : key) {
            cells.bytes(row.array(), row.offset(column), row.length(column));
        }
        return of(out.toByteArray());
    }

    static RowKey of(byte[] cells) {
        return new RowKey(ByteBuffer.wrap(cells));
    }

    Row row() {
        return new Row().read(new ByteReader(bytes()), Integer.MAX_VALUE);
    }

    byte[] bytes() {
        byte[] copy = new byte[cells.remaining()];
        cells.get(0, copy);
        return copy;
    }

    String text() {
        return Base64.getEncoder().encodeToString(bytes());
    }
}
