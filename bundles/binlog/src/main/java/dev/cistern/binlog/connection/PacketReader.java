package dev.cistern.binlog.connection;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.EventParser;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * Splits the server's byte stream into the payloads of MySQL's protocol. {@link #next()} returns a payload in place in
 * one buffer. If the payload is larger than the buffer, the caller reads the remainder from this {@link InputStream}.
 *
 * <p>Each packet starts with a 3-byte length and a sequence number. A payload of 16 MB or more arrives as packets of
 * the maximum size and then one shorter, possibly empty, packet, which this stream joins. Not thread-safe.
 */
final class PacketReader extends InputStream {
    private static final int HEADER_BYTES = 4;
    private static final int MAX_PACKET_BYTES = 0xFF_FFFF;

    private final InputStream in;
    private final Function<IOException, RuntimeException> translator;
    private final byte[] buffer = new byte[EventParser.BUFFER_BYTES];
    private final ByteReader packet = new ByteReader();
    private int start;
    private int end;
    private int packetBytesLeft;
    private boolean packetFollows;

    /**
     * The translator turns I/O errors into unchecked exceptions, so that the reader of a large event does not mistake a
     * lost connection for a corrupt event.
     */
    PacketReader(InputStream in, Function<IOException, RuntimeException> translator) {
        this.in = in;
        this.translator = translator;
    }

    /** Returns the next payload, or as much of it as fits in the buffer. The result is valid until the next call. */
    ByteReader next() {
        if (hasUnread() && read() >= 0) {
            throw CorruptEventException.of("it is shorter than the packet that holds it");
        }
        try {
            startPacket(take(HEADER_BYTES));
            int buffered = Math.min(packetBytesLeft, buffer.length);
            packetBytesLeft -= buffered;
            return take(buffered);
        } catch (IOException e) {
            throw translator.apply(e);
        }
    }

    /** The number of unread bytes in the current payload; empty if further packets make it unknown. */
    OptionalInt unreadBytes() {
        return packetFollows ? OptionalInt.empty() : OptionalInt.of(packetBytesLeft);
    }

    boolean hasUnread() {
        return packetBytesLeft > 0 || packetFollows;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    /**
     * Reads the remainder of a large payload directly from the socket. The payload's start filled the whole buffer, so
     * none of the remainder is buffered.
     */
    @Override
    public int read(byte[] into, int offset, int length) {
        try {
            if (packetBytesLeft == 0 && packetFollows) {
                byte[] header = in.readNBytes(HEADER_BYTES);
                if (header.length < HEADER_BYTES) {
                    throw closedError();
                }
                startPacket(new ByteReader(header));
            }
            if (packetBytesLeft == 0) {
                return -1;
            }
            int count = readSome(into, offset, Math.min(length, packetBytesLeft));
            packetBytesLeft -= count;
            return count;
        } catch (IOException e) {
            throw translator.apply(e);
        }
    }

    private void startPacket(ByteReader header) {
        packetBytesLeft = (int) header.littleEndian(3);
        packetFollows = packetBytesLeft == MAX_PACKET_BYTES;
    }

    private ByteReader take(int count) throws IOException {
        if (end - start < count) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
            while (end < count) {
                end += readSome(buffer, end, buffer.length - end);
            }
        }
        start += count;
        return packet.reset(buffer, start - count, count);
    }

    private int readSome(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        if (count < 0) {
            throw closedError();
        }
        return count;
    }

    private static EOFException closedError() {
        return new EOFException("the server closed the connection");
    }
}
