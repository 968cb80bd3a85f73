package dev.cistern.runtime.consumer;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rendered lines of a large record, in a temporary file. The file is unlinked once it is open, so not even a crash
 * leaves it behind. Thread-safe.
 */
final class RecordSpool {
    private static final Logger LOG = LoggerFactory.getLogger(RecordSpool.class);

    /**
     * The most bytes per I/O call. The JDK copies through a native buffer as large as the call, and for a socket caches
     * that buffer with the thread.
     */
    private static final int PIECE_BYTES = 64 << 10;

    private final LargeRecordRenderer.Key key;
    private final int size;
    /** Not a file channel, because one stream's interrupt would close a channel for all streams. */
    private final RandomAccessFile file;

    private final byte[] piece = new byte[PIECE_BYTES + 1];

    /** How many streams are sending this file. Guarded by the monitor of {@link LargeRecordRenderer}. */
    int users;

    RecordSpool(LargeRecordRenderer.Key key, ByteWriter lines) {
        this.key = key;
        size = lines.size();
        try {
            Path path = Files.createTempFile("cistern-record", null);
            try {
                file = new RandomAccessFile(path.toFile(), "rw");
            } finally {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw failure(key, e);
        }
        try {
            for (int at = 0; at < size; at += Math.min(PIECE_BYTES, size - at)) {
                file.write(lines.array(), at, Math.min(PIECE_BYTES, size - at));
            }
        } catch (IOException e) {
            close();
            throw failure(key, e);
        }
    }

    LargeRecordRenderer.Key key() {
        return key;
    }

    int size() {
        return size;
    }

    /** Appends one piece, which never ends inside a UTF-8 character, and returns where the next piece starts. */
    synchronized int copy(int from, ByteWriter into) {
        int length = Math.min(piece.length, size - from);
        try {
            file.seek(from);
            file.readFully(piece, 0, length);
        } catch (IOException e) {
            throw failure(key, e);
        }
        if (length == piece.length) {
            do {
                length--;
            } while ((piece[length] & 0xC0) == 0x80);
        }
        into.put(piece, 0, length);
        return from + length;
    }

    void close() {
        try {
            file.close();
        } catch (IOException e) {
            LOG.debug("A large record's file did not close cleanly", e);
        }
    }

    private static CisternException failure(LargeRecordRenderer.Key key, IOException cause) {
        return CisternException.retry(
                        "The large record at offset " + key.offset() + " cannot be buffered in "
                                + System.getProperty("java.io.tmpdir") + ": " + cause.getMessage(),
                        "Check that disk and its free space, and read again")
                .because(cause);
    }
}
