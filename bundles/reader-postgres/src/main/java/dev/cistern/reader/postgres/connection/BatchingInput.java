package dev.cistern.reader.postgres.connection;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Reads a busy socket in few, large reads. The server sends each row separately, and waking the reader for every row
 * costs both sides more than the row itself. While the data rate is high, this stream therefore pauses briefly before
 * each read. One thread reads it at a time.
 */
final class BatchingInput extends InputStream {

    private static final int BUFFER_BYTES = 128 << 10;

    /** The base rate is 4 MB a second. A slower stream is never delayed, nor is the start of a burst. */
    private static final int BASE_RATE_NANOS_PER_BYTE = 250;

    private static final int BURST_BYTES = 64 << 10;

    /** The excess decays with this time constant, so the pause is 1 ms for each MB a second above the base rate. */
    private static final double DECAY_NANOS = 250e6;

    private static final int PAUSE_NANOS_PER_BYTE = 4;

    /** Caps the pause at 40 ms. A longer pause would fill the server's send buffer. */
    private static final int MAX_EXCESS_BYTES = 10_000_000;

    /** After a read of this size, more data is probably waiting, so there is no pause. */
    private static final int LARGE_READ_BYTES = 32 << 10;

    private final InputStream in;
    private final LongSupplier clock;
    private final LongConsumer sleep;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int start;
    private int end;

    /** The bytes recently received above the base rate. */
    private long excessBytes;

    private long lastFillNanos;

    BatchingInput(InputStream in) {
        this(in, System::nanoTime, LockSupport::parkNanos);
    }

    BatchingInput(InputStream in, LongSupplier clock, LongConsumer sleep) {
        this.in = in;
        this.clock = clock;
        this.sleep = sleep;
        lastFillNanos = clock.getAsLong();
    }

    @Override
    public int read() throws IOException {
        return start < end || fill() ? buffer[start++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length > 0 && start == end && !fill()) {
            return -1;
        }
        int count = Math.min(length, end - start);
        System.arraycopy(buffer, start, into, offset, count);
        start += count;
        return count;
    }

    @Override
    public int available() throws IOException {
        return start < end ? end - start : in.available();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private boolean fill() throws IOException {
        if (excessBytes > BURST_BYTES && end < LARGE_READ_BYTES) {
            sleep.accept(excessBytes * PAUSE_NANOS_PER_BYTE);
        }
        int count = in.read(buffer);
        start = 0;
        end = Math.max(count, 0);
        long now = clock.getAsLong();
        long elapsed = now - lastFillNanos;
        long decayed = (long) (excessBytes * Math.exp(-elapsed / DECAY_NANOS));
        excessBytes = Math.min(Math.max(0, decayed - elapsed / BASE_RATE_NANOS_PER_BYTE) + end, MAX_EXCESS_BYTES);
        lastFillNanos = now;
        return count > 0;
    }
}
