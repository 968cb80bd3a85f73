package dev.cistern.runtime.consumer;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A large record's lines, in a file without a name, which not even a crash leaves behind. Thread-safe. */
final class RecordSpool {
    private static final Logger LOG = LoggerFactory.getLogger(RecordSpool.class);

    /** The JDK copies through native memory of a call's size, and for a socket keeps that memory with the thread. */
    private static final int PIECE_BYTES = 64 << 10;

    private final LargeRecordRenderer.Key key;
    private final int size;
    /** Not a channel, which one stream's interrupt would close for all. */
    private final RandomAccessFile file;

    private final byte[] piece = new byte[PIECE_BYTES + 1];

    /** Guarded by {@link LargeRecordRenderer}. */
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

    /** Appends a piece that ends between two characters, and returns where the next starts. */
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
