package dev.cistern.reader.postgres.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.CellWriter;

/** Writes the cell for the server's text of one value that is not null. */
@FunctionalInterface
interface ValueParser {
    void parse(ByteReader text, CellWriter out);
}
