package dev.cistern.binlog.event;

import dev.cistern.api.CisternException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The body of an event that is still arriving from its source. It can be read once, or held whole. */
final class StreamedEventBody extends InputStream {
    private final InputStream source;
    private final @Nullable CRC32 crc;
    private long left;
    private byte @Nullable [] whole;
    private boolean finished;

    /** The checksum, if the event has one, already covers the header. */
    StreamedEventBody(InputStream source, long length, @Nullable CRC32 crc) {
        this.source = source;
        this.crc = crc;
        left = length;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (left == 0) {
            return -1;
        }
        int count = (int) Math.min(length, left);
        take(into, offset, count);
        if (crc != null) {
            crc.update(into, offset, count);
        }
        left -= count;
        return count;
    }

    byte[] whole() {
        if (whole == null) {
            byte[] bytes;
            try {
                bytes = new byte[Event.requireRoomFor(left)];
            } catch (CisternException tooLarge) {
                // A size that is merely damaged should not ask for a larger heap.
                finish();
                throw tooLarge;
            }
            for (int at = 0; at < bytes.length; ) {
                at += read(bytes, at, Math.min(bytes.length - at, EventParser.BUFFER_BYTES));
            }
            finish();
            whole = bytes;
        }
        return whole;
    }

    void finish() {
        if (finished) {
            return;
        }
        byte[] scratch = new byte[(int) Math.min(left + EventParser.CHECKSUM_BYTES, EventParser.BUFFER_BYTES)];
        for (long unread = left; unread > 0; ) {
            unread -= read(scratch, 0, scratch.length);
        }
        if (crc != null) {
            take(scratch, 0, EventParser.CHECKSUM_BYTES);
            EventParser.requireChecksum(crc, scratch, 0);
        }
        finished = true;
    }

    private void take(byte[] into, int offset, int count) {
        try {
            if (source.readNBytes(into, offset, count) < count) {
                throw CorruptEventException.of("it is cut off");
            }
        } catch (IOException e) {
            throw CorruptEventException.of("it cannot be read to its end (" + e.getMessage() + ")")
                    .because(e);
        }
    }
}
