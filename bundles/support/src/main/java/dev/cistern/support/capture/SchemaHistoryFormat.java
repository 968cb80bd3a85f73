package dev.cistern.support.capture;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import java.util.stream.Stream;

/**
 * The common part of a schema history that keeps one entry per table in the reader's state. An entry's key starts with
 * {@link #KEY_PREFIX}, and its value starts with a header:
 *
 * <pre>
 * version:1  database  schema  table
 * </pre>
 */
public record SchemaHistoryFormat(int version) {
    public static final String KEY_PREFIX = "table:";

    /** The values of all table entries. The state must not change while the stream is consumed. */
    public static Stream<byte[]> entries(ReaderState state) {
        return state.keys(KEY_PREFIX).stream().map(key -> state.get(key).orElseThrow());
    }

    /** Returns a writer that already holds the header. */
    public ByteWriter writer(TableId table) {
        return new ByteWriter()
                .put(version)
                .putString(table.database())
                .putString(table.namespace())
                .putString(table.table());
    }

    /** Reads the header, and rejects an entry of another format version. */
    public TableId readHeader(ByteReader in) {
        if (in.u8() != version) {
            throw CisternException.fatal(
                    "The store's schema history was written by a later version of Cistern",
                    "Use the version of Cistern that wrote it");
        }
        return new TableId(in.string(), in.string(), in.string());
    }
}
