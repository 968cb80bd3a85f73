package dev.cistern.api.storage;

import dev.cistern.api.CisternException;

/** An offset that retention has removed, or that lies past the end of the log. */
public final class OffsetOutOfRangeException extends CisternException {
    private final long offset;
    private final long firstOffset;
    private final long nextOffset;

    public OffsetOutOfRangeException(long offset, long firstOffset, long nextOffset) {
        super(
                Kind.INVALID,
                "Offset " + offset
                        + (offset < firstOffset ? " was removed by retention" : " is past the end of the log"),
                "Use an offset from " + firstOffset + " to " + nextOffset);
        this.offset = offset;
        this.firstOffset = firstOffset;
        this.nextOffset = nextOffset;
    }

    public long offset() {
        return offset;
    }

    public boolean isRemoved() {
        return offset < firstOffset;
    }

    public long firstOffset() {
        return firstOffset;
    }

    public long nextOffset() {
        return nextOffset;
    }
}
