package dev.cistern.reader.mysql.server;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * Splits the server's stream into packets, in place in one buffer. A payload of 16 MB or more comes in full pieces and
 * then a shorter, maybe empty, one; those are joined.
 */
final class PacketReader {
    private static final int HEADER_BYTES = 4;
    private static final int FULL_PIECE = 0xFF_FFFF;
    private static final int BUFFER_BYTES = 256 << 10;
    /** A row is copied several times on its way to the disk, and must not exhaust the heap that all stores share. */
    private static final int HEAP_PER_EVENT_BYTE = 12;

    private final InputStream in;
    private final long maxBytes;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final ByteReader packet = new ByteReader();
    private int start;
    private int end;

    PacketReader(InputStream in, long heapBytes) {
        this.in = in;
        maxBytes = Math.min(heapBytes / HEAP_PER_EVENT_BYTE, (1L << 30) + FULL_PIECE);
    }

    /** The next payload, valid until the next call. */
    ByteReader next() throws IOException {
        int length = nextLength();
        return length <= buffer.length ? take(length) : join(length);
    }

    private ByteReader join(int firstLength) throws IOException {
        ByteWriter whole = new ByteWriter(0);
        for (int length = firstLength; ; length = nextLength()) {
            if ((long) whole.size() + length > maxBytes) {
                throw CisternException.fatal(
                        "An event is larger than " + (maxBytes >> 20) + " MB, the most that this heap allows",
                        "Raise JAVA_MAX_MEM to " + HEAP_PER_EVENT_BYTE
                                + " times the largest event, and restart Cistern");
            }
            for (int left = length; left > 0; left -= buffer.length) {
                ByteReader part = take(Math.min(left, buffer.length));
                whole.put(buffer, part.position(), part.remaining());
            }
            if (length < FULL_PIECE) {
                return packet.reset(whole.array(), 0, whole.size());
            }
        }
    }

    private int nextLength() throws IOException {
        return (int) take(HEADER_BYTES).littleEndian(3);
    }

    private ByteReader take(int count) throws IOException {
        if (end - start < count) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
            while (end < count) {
                int read = in.read(buffer, end, buffer.length - end);
                if (read < 0) {
                    throw new EOFException("the server closed the connection");
                }
                end += read;
            }
        }
        start += count;
        return packet.reset(buffer, start - count, count);
    }
}
