package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;

/** An offset in one server's binlog files. */
public record BinlogOffset(String file, long offset) implements Comparable<BinlogOffset> {
    /** Where a file's first event starts. */
    public static final long FILE_START = 4;

    public static BinlogOffset startOf(String file) {
        return new BinlogOffset(file, FILE_START);
    }

    /** Where a rotate event says the log goes on. */
    public static BinlogOffset ofRotate(Event rotate) {
        ByteReader body = rotate.body();
        long offset = body.littleEndian(8);
        return new BinlogOffset(body.utf8(body.remaining()), offset);
    }

    /** The point after an event that is read here. Headers hold 32 bits, and one large transaction can outgrow them. */
    public BinlogOffset after(Event event) {
        return event.nextPosition() == 0
                ? this
                : new BinlogOffset(file, offset + ((event.nextPosition() - offset) & 0xFFFF_FFFFL));
    }

    @Override
    public int compareTo(BinlogOffset other) {
        // File numbers grow a digit after 999999.
        int byLength = Integer.compare(file.length(), other.file.length());
        int byFile = byLength != 0 ? byLength : file.compareTo(other.file);
        return byFile != 0 ? byFile : Long.compare(offset, other.offset);
    }

    @Override
    public String toString() {
        return file + ":" + offset;
    }
}
