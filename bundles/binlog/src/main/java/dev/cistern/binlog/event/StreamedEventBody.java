package dev.cistern.binlog.event;

import dev.cistern.api.CisternException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The body of a large event, which is read from its source on demand. It can be either streamed once or loaded whole.
 * Not thread-safe.
 */
final class StreamedEventBody extends InputStream {
    private final InputStream source;
    private final @Nullable CRC32 crc;
    private long remainingBytes;
    private byte @Nullable [] content;
    private boolean finished;

    /** The CRC must already cover the event header. It is null if the event has no checksum. */
    StreamedEventBody(InputStream source, long length, @Nullable CRC32 crc) {
        this.source = source;
        this.crc = crc;
        remainingBytes = length;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (remainingBytes == 0) {
            return -1;
        }
        int count = (int) Math.min(length, remainingBytes);
        readFully(into, offset, count);
        if (crc != null) {
            crc.update(into, offset, count);
        }
        remainingBytes -= count;
        return count;
    }

    byte[] content() {
        if (content == null) {
            byte[] bytes;
            try {
                bytes = new byte[Event.reserveHeap(remainingBytes)];
            } catch (CisternException tooLarge) {
                // Verify the checksum first, so that a corrupt size is reported as corruption and not as a heap that is
                // too small.
                finish();
                throw tooLarge;
            }
            for (int filled = 0; filled < bytes.length; ) {
                filled += read(bytes, filled, Math.min(bytes.length - filled, EventParser.BUFFER_BYTES));
            }
            finish();
            content = bytes;
        }
        return content;
    }

    /** Skips the unread bytes and verifies the checksum. */
    void finish() {
        if (finished) {
            return;
        }
        byte[] scratch =
                new byte[(int) Math.min(remainingBytes + EventParser.CHECKSUM_BYTES, EventParser.BUFFER_BYTES)];
        for (long unread = remainingBytes; unread > 0; ) {
            unread -= read(scratch, 0, scratch.length);
        }
        if (crc != null) {
            readFully(scratch, 0, EventParser.CHECKSUM_BYTES);
            EventParser.requireChecksum(crc, scratch, 0);
        }
        finished = true;
    }

    private void readFully(byte[] into, int offset, int count) {
        try {
            if (source.readNBytes(into, offset, count) < count) {
                throw CorruptEventException.of("it is cut off");
            }
        } catch (IOException e) {
            throw CorruptEventException.of("it cannot be read to its end", e);
        }
    }
}
