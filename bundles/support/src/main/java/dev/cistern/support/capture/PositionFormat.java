package dev.cistern.support.capture;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;

/**
 * The header of a reader's stored position: a format version, then the kind of source.
 *
 * @param sourceKind the stored name, such as {@code mysql}
 * @param readerName the name that messages show, such as {@code MySQL}
 */
public record PositionFormat(int version, String sourceKind, String readerName) {
    /** Returns a writer that already holds the header. */
    public ByteWriter writer() {
        return new ByteWriter().put(version).putString(sourceKind);
    }

    /** Returns a reader of the bytes after the header. Rejects a position of another source kind or format version. */
    public ByteReader reader(Position stored) {
        ByteReader in = new ByteReader(stored.encode());
        if (!in.take(writer().toByteArray())) {
            throw CisternException.fatal(
                    "The store's position was not written by this version of Cistern's " + readerName + " reader",
                    "Point url at the store's own source, or purge the store and create it again");
        }
        return in;
    }
}
