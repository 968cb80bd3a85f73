package dev.cistern.binlog.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;

/** Caches the labels of one ENUM or SET column in UTF-8. Each label is resolved on first use. Not thread-safe. */
final class LabelCache {
    private final Column column;
    private final RowDecoder.LabelResolver labels;
    private final byte[][] utf8;

    LabelCache(Column column, RowDecoder.LabelResolver labels) {
        this.column = column;
        this.labels = labels;
        utf8 = new byte[column.labels().size()][];
    }

    byte[] label(int member) {
        if (member >= utf8.length) {
            throw CisternException.fatal(
                    "A row uses member " + (member + 1) + " of " + column.name()
                            + ", but its known definition has only " + utf8.length,
                    "The table was changed outside the binlog; give its definition in a schema file, or exclude the column");
        }
        byte[] label = utf8[member];
        if (label == null) {
            label = labels.resolve(column, member).getBytes(UTF_8);
            utf8[member] = label;
        }
        return label;
    }
}
