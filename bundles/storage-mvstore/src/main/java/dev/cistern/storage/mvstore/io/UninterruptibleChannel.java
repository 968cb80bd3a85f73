package dev.cistern.storage.mvstore.io;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import org.h2.store.fs.FileBaseDefault;

/**
 * The file channel of {@link UninterruptibleFilePath}. It supports only heap buffers, which is all that MVStore passes.
 * Thread-safe.
 */
public class UninterruptibleChannel extends FileBaseDefault {
    /** Limits each transfer, because the JDK allocates native memory of its size, and readers wait during a write. */
    private static final int MAX_TRANSFER = 1 << 20;

    private final RandomAccessFile file;

    public UninterruptibleChannel(RandomAccessFile file) {
        this.file = file;
    }

    @Override
    public synchronized int read(ByteBuffer into, long position) throws IOException {
        file.seek(position);
        int count =
                file.read(into.array(), into.arrayOffset() + into.position(), Math.min(into.remaining(), MAX_TRANSFER));
        into.position(into.position() + Math.max(count, 0));
        return count;
    }

    @Override
    public synchronized int write(ByteBuffer from, long position) throws IOException {
        int count = Math.min(from.remaining(), MAX_TRANSFER);
        file.seek(position);
        file.write(from.array(), from.arrayOffset() + from.position(), count);
        from.position(from.position() + count);
        return count;
    }

    @Override
    public synchronized long size() throws IOException {
        return file.length();
    }

    @Override
    public void force(boolean metadata) throws IOException {
        file.getFD().sync();
    }

    /**
     * Returns a dummy lock. {@link FolderLock} already guards the file, and a real lock would stop verification from
     * reading a file that is in use.
     */
    @Override
    public FileLock tryLock(long position, long size, boolean shared) {
        return new FileLock(this, position, size, shared) {
            @Override
            public boolean isValid() {
                return true;
            }

            @Override
            public void release() {}
        };
    }

    @Override
    protected void implTruncate(long size) throws IOException {
        if (size < file.length()) {
            file.setLength(size);
        }
    }

    @Override
    protected void implCloseChannel() throws IOException {
        file.close();
    }
}
