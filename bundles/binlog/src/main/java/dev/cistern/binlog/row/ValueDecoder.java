package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.CellWriter;

/** Reads one value that is not null, and writes its cell. */
@FunctionalInterface
interface ValueDecoder {
    void decode(ByteReader in, CellWriter out);
}
