package dev.cistern.storage.mvstore.io;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.h2.store.fs.FilePath;

/** Lets a test observe, or fail, MVStore's writes and syncs. */
public final class WatchedFiles extends UninterruptibleFilePath {
    /** Receives MVStore's writes and syncs of segment files. */
    public interface Watcher {
        /** Called in the middle of each write and after it. */
        void wrote(Path file) throws IOException;

        default void synced(Path file) throws IOException {}
    }

    private static volatile Watcher watcher = file -> {};

    /** Installs a watcher. Files that were opened before the first call are not watched. */
    public static void watch(Watcher next) {
        FilePath.register(new WatchedFiles());
        watcher = next;
    }

    @Override
    public FileChannel open(String mode) throws IOException {
        Path path = Path.of(getBase().toString());
        return new UninterruptibleChannel(new RandomAccessFile(path.toFile(), mode)) {
            @Override
            public synchronized int write(ByteBuffer from, long position) throws IOException {
                int sectors = from.remaining() / 4096;
                int count =
                        super.write(from.slice().limit(sectors < 2 ? from.remaining() : sectors / 2 * 4096), position);
                from.position(from.position() + count);
                watcher.wrote(path);
                return count;
            }

            @Override
            public void force(boolean metadata) throws IOException {
                super.force(metadata);
                watcher.synced(path);
            }
        };
    }
}
