package dev.cistern.storage.mvstore.recovery;

import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.io.UninterruptibleChannel;
import dev.cistern.storage.mvstore.io.UninterruptibleFilePath;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A power cut may keep both ends of the last write and lose its middle. MVStore checks only the ends, and would take it
 * for a commit. It was never synced, so nobody has seen it; without its last sector MVStore opens the one before.
 */
public final class TornWrite {
    private static final Logger LOG = LoggerFactory.getLogger(TornWrite.class);
    private static final int SECTOR_BYTES = 4096;

    private TornWrite() {}

    /** Shows a file without its last sector. Public because MVStore instantiates it. */
    public static final class Shortened extends FilePathWrapper {
        private static final String SCHEME = "cistern-shortened";

        @Override
        public String getScheme() {
            return SCHEME;
        }

        @Override
        public FileChannel open(String mode) throws IOException {
            return new UninterruptibleChannel(new RandomAccessFile(getBase().toString(), "r")) {
                @Override
                public synchronized long size() throws IOException {
                    return Math.max(0, super.size() - SECTOR_BYTES);
                }
            };
        }
    }

    /** Drops the last write of the active segment, but only if that makes a damaged file a sound one that lacks nothing. */
    static void dropFrom(Path folder, SegmentInfo active) {
        Path path = folder.resolve(active.fileName());
        if (isSound(path, UninterruptibleFilePath.nameOf(path), active, false)) {
            return;
        }
        FilePath.register(new Shortened());
        if (isSound(path, Shortened.SCHEME + ":" + path.toAbsolutePath(), active, true)) {
            LOG.info("The last write to {} was torn by a crash, and is dropped", path);
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                file.setLength(file.length() - SECTOR_BYTES);
                file.getFD().sync();
            } catch (IOException e) {
                throw StorageErrors.unwritable(path, e);
            }
        }
    }

    /** The records are read only if there are some that the manifest does not know of, which takes a crash. */
    private static boolean isSound(Path path, String name, SegmentInfo active, boolean thoroughly) {
        try (Segment segment = new Segment(path, name, false)) {
            Checkpoint end = segment.checkpoint();
            end.requireReaching(path, active.nextOffset());
            boolean unpublished = segment.read(file -> file.checkBeyond(end));
            boolean crashed = thoroughly || unpublished || end.nextOffset() > active.nextOffset();
            LogVerifier.read(segment, active, crashed ? active.firstOffset() : end.nextOffset(), end.nextOffset());
            return true;
        } catch (CorruptFileException e) {
            return false;
        }
    }
}
