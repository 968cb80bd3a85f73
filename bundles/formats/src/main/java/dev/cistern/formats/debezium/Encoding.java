package dev.cistern.formats.debezium;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Row;
import dev.cistern.formats.JsonColumns;

/** A column's Connect schema, and the encoder for its values. */
record Encoding(ConnectSchema schema, Encoder encoder) {
    @FunctionalInterface
    interface Encoder {
        /**
         * Writes a non-null value. Returns false if the schema cannot represent the value; the caller then discards
         * whatever was written.
         */
        boolean put(Row row, int index, ByteWriter out);
    }

    /** Creates an encoding whose schema can represent every value. */
    static Encoding alwaysFitting(ConnectSchema schema, JsonColumns.ValueWriter values) {
        return new Encoding(schema, (row, index, out) -> {
            values.put(row, index, out);
            return true;
        });
    }
}
