package dev.cistern.formats.debezium;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Row;
import dev.cistern.formats.JsonColumns;

/** How one column's values are described and written. */
record Encoding(ConnectSchema schema, Encoder encoder) {
    @FunctionalInterface
    interface Encoder {
        /** Writes a cell that is not null. False if the schema cannot hold it; what was written is then dropped. */
        boolean put(Row row, int index, ByteWriter out);
    }

    /** For values that always fit. */
    static Encoding total(ConnectSchema schema, JsonColumns.Values values) {
        return new Encoding(schema, (row, index, out) -> {
            values.put(row, index, out);
            return true;
        });
    }
}
