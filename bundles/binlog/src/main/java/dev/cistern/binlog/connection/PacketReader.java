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
 * Splits the server's stream into payloads, in place in one buffer. What outgrows the buffer is read from this stream. A
 * payload of 16 MB or more comes in full pieces and then a shorter, maybe empty, one; the stream joins those.
 */
final class PacketReader extends InputStream {
    private static final int HEADER_BYTES = 4;
    private static final int FULL_PIECE = 0xFF_FFFF;

    private final InputStream in;
    private final Function<IOException, RuntimeException> failures;
    private final byte[] buffer = new byte[EventParser.BUFFER_BYTES];
    private final ByteReader packet = new ByteReader();
    private int start;
    private int end;
    private int leftOfPiece;
    private boolean pieceFollows;

    /** Failures are thrown unchecked, so that whoever reads the rest does not take a lost link for damage. */
    PacketReader(InputStream in, Function<IOException, RuntimeException> failures) {
        this.in = in;
        this.failures = failures;
    }

    /** The next payload or its start, valid until the next call. */
    ByteReader next() {
        if (hasRest() && read() >= 0) {
            throw CorruptEventException.of("it is shorter than the packet that holds it");
        }
        try {
            startPiece(take(HEADER_BYTES));
            int atHand = Math.min(leftOfPiece, buffer.length);
            leftOfPiece -= atHand;
            return take(atHand);
        } catch (IOException e) {
            throw failures.apply(e);
        }
    }

    /** How much of the payload is still to be read, if that is known. */
    OptionalInt restBytes() {
        return pieceFollows ? OptionalInt.empty() : OptionalInt.of(leftOfPiece);
    }

    boolean hasRest() {
        return leftOfPiece > 0 || pieceFollows;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    /** The payload's start fills the buffer, so nothing of its rest has been read ahead. */
    @Override
    public int read(byte[] into, int offset, int length) {
        try {
            if (leftOfPiece == 0 && pieceFollows) {
                byte[] header = in.readNBytes(HEADER_BYTES);
                if (header.length < HEADER_BYTES) {
                    throw closed();
                }
                startPiece(new ByteReader(header));
            }
            if (leftOfPiece == 0) {
                return -1;
            }
            int count = readSome(into, offset, Math.min(length, leftOfPiece));
            leftOfPiece -= count;
            return count;
        } catch (IOException e) {
            throw failures.apply(e);
        }
    }

    private void startPiece(ByteReader header) {
        leftOfPiece = (int) header.littleEndian(3);
        pieceFollows = leftOfPiece == FULL_PIECE;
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
            throw closed();
        }
        return count;
    }

    private static EOFException closed() {
        return new EOFException("the server closed the connection");
    }
}
