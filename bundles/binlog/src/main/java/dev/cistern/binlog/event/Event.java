package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;

/**
 * One event whose length and checksum were right. The body is valid only as long as the buffer that it was read from.
 *
 * @param epochSecond when its statement began; 0 in an event that the server made up for the connection
 * @param size with header and checksum
 * @param nextPosition the low 32 bits of the offset after it in its file; 0 if it is in no file
 * @param body what lies between the header and the checksum
 */
public record Event(
        EventType type,
        int code,
        long epochSecond,
        long serverId,
        int size,
        long nextPosition,
        int flags,
        ByteReader body) {
    private static final int IGNORABLE = 0x80;

    /** Whether its writer allows a reader that does not know its type to skip it. */
    public boolean isIgnorable() {
        return (flags & IGNORABLE) != 0;
    }
}
