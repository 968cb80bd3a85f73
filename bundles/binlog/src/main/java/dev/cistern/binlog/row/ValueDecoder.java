package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.CellWriter;

/** Reads one non-null value from a row image, and writes it as a cell. */
@FunctionalInterface
interface ValueDecoder {
    void decode(ByteReader in, CellWriter out);
}
