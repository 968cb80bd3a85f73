package dev.cistern.inspector.sql;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A byte buffer that can be appended to and truncated, and that spills to disk. The newest bytes are in memory, and the
 * rest are in a temporary file that is deleted on close. Not thread-safe.
 */
final class ScriptSpool implements AutoCloseable {
    /** Receives bytes, which are valid only during the call. */
    @FunctionalInterface
    interface Sink {
        void accept(byte[] bytes, int offset, int length);
    }

    private static final int BUFFER_BYTES = 1 << 20;
    private static final int LENGTH_BYTES = 4;

    private final ByteWriter tail = new ByteWriter();
    private byte[] readBuffer = new byte[0];
    private @Nullable FileChannel file;
    private long bytesInFile;

    long size() {
        return bytesInFile + tail.size();
    }

    void append(byte[] bytes, int offset, int length) {
        if (tail.size() + length > BUFFER_BYTES) {
            write(tail.array(), 0, tail.size());
            tail.clear();
        }
        if (length > BUFFER_BYTES) {
            write(bytes, offset, length);
        } else {
            tail.put(bytes, offset, length);
        }
    }

    /**
     * Appends a record followed by its 4-byte length, by which {@link #copyRecordsBackwards} finds its start. The
     * length is added to the caller's buffer.
     */
    void appendRecord(ByteWriter record) {
        record.putLittleEndian(record.size(), LENGTH_BYTES);
        append(record.array(), 0, record.size());
    }

    void truncate(long size) {
        tail.truncate((int) Math.max(0, size - bytesInFile));
        bytesInFile = Math.min(bytesInFile, size);
    }

    void copy(long from, long to, Sink sink) {
        for (long at = from; at < Math.min(to, bytesInFile); at += BUFFER_BYTES) {
            int length = (int) Math.min(BUFFER_BYTES, Math.min(to, bytesInFile) - at);
            sink.accept(read(at, length), 0, length);
        }
        long start = Math.max(from, bytesInFile);
        if (to > start) {
            sink.accept(tail.array(), (int) (start - bytesInFile), (int) (to - start));
        }
    }

    /** Copies the records to a sink in reverse order. The spool must hold only what {@link #appendRecord} wrote. */
    void copyRecordsBackwards(Sink sink) {
        ByteWriter block = new ByteWriter();
        long end = size();
        while (end > 0) {
            long start = Math.max(0, end - BUFFER_BYTES);
            copy(start, end, block.clear()::put);
            int at = block.size();
            while (at >= LENGTH_BYTES && lengthBefore(block, at) <= at - LENGTH_BYTES) {
                int length = lengthBefore(block, at);
                at -= LENGTH_BYTES + length;
                sink.accept(block.array(), at, length);
            }
            if (at < block.size()) {
                end = start + at;
            } else {
                // The record is larger than a block.
                long recordEnd = end - LENGTH_BYTES;
                end = recordEnd - lengthBefore(block, at);
                copy(end, recordEnd, sink);
            }
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static int lengthBefore(ByteWriter block, int end) {
        return (int) new ByteReader(block.array(), end - LENGTH_BYTES, LENGTH_BYTES).littleEndian(LENGTH_BYTES);
    }

    private void write(byte[] bytes, int offset, int length) {
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("binlog", ".sql"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
                readBuffer = new byte[BUFFER_BYTES];
            }
            for (int done = 0; done < length; ) {
                done += file.write(
                        ByteBuffer.wrap(bytes, offset + done, Math.min(BUFFER_BYTES, length - done)),
                        bytesInFile + done);
            }
            bytesInFile += length;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private byte[] read(long position, int length) {
        try {
            ByteBuffer into = ByteBuffer.wrap(readBuffer, 0, length);
            while (into.hasRemaining()) {
                if (requireNonNull(file).read(into, position + into.position()) < 0) {
                    throw new EOFException("the temporary file was truncated");
                }
            }
            return readBuffer;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static CisternException failure(IOException cause) {
        return CisternException.fatal(
                        "Cannot hold the SQL in " + System.getProperty("java.io.tmpdir") + " (" + cause + ")",
                        "Make room there, point TMPDIR at another folder, or narrow the range")
                .because(cause);
    }
}
