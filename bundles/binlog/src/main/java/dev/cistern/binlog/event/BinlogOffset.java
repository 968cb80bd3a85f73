package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;

/** A position in one server's binlog: a file name and a byte offset. */
public record BinlogOffset(String file, long offset) implements Comparable<BinlogOffset> {
    /** The offset of a file's first event, which follows the magic number. */
    public static final long FILE_START = 4;

    public static BinlogOffset startOf(String file) {
        return new BinlogOffset(file, FILE_START);
    }

    /** Returns the position at which a rotate event says the binlog continues. */
    public static BinlogOffset ofRotate(Event rotate) {
        ByteReader body = rotate.body();
        long offset = body.littleEndian(8);
        return new BinlogOffset(body.utf8(body.remaining()), offset);
    }

    /**
     * Returns the position after an event that was read at this position. An event header has only the low 32 bits of
     * the offset, and one large transaction can take a file beyond 4 GB.
     */
    public BinlogOffset after(Event event) {
        return event.nextPosition() == 0
                ? this
                : new BinlogOffset(file, offset + ((event.nextPosition() - offset) & 0xFFFF_FFFFL));
    }

    @Override
    public int compareTo(BinlogOffset other) {
        // File numbers gain a digit after 999999, so a longer name is a later file.
        int byLength = Integer.compare(file.length(), other.file.length());
        int byFile = byLength != 0 ? byLength : file.compareTo(other.file);
        return byFile != 0 ? byFile : Long.compare(offset, other.offset);
    }

    @Override
    public String toString() {
        return file + ":" + offset;
    }
}
