package dev.cistern.reader.postgres.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.CellWriter;

/** Parses the server's text for one non-null value, and writes it as a cell. */
@FunctionalInterface
interface ValueParser {
    void parse(ByteReader text, CellWriter out);
}
