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
import java.nio.file.AccessMode;
import java.nio.file.Path;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Recovers from a torn write to the active segment. A power cut may persist both ends of the last write and lose its
 * middle. MVStore checks only the ends, so it would accept that write as a commit. The write was never synced, so no
 * consumer has seen its records, and removing the file's last sector makes MVStore open the previous commit.
 */
public final class TornWrite {
    private static final Logger LOG = LoggerFactory.getLogger(TornWrite.class);
    private static final int SECTOR_BYTES = 4096;

    /** When to read every record of the segment, which is slow. */
    private enum FullScan {
        /** Only if the file has blocks that the manifest does not know of, which happens only after a crash. */
        AFTER_CRASH,
        ALWAYS
    }

    private TornWrite() {}

    /** A read-only file system that hides a file's last sector. It is public because MVStore instantiates it. */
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

    /** Drops the active segment's last write if the file is damaged with that write, and complete without it. */
    static void dropIfTorn(Path folder, SegmentInfo active) {
        Path path = folder.resolve(active.fileName());
        if (isIntact(path, UninterruptibleFilePath.nameOf(path), active, FullScan.AFTER_CRASH)) {
            return;
        }
        FilePath.register(new Shortened());
        if (isIntact(path, Shortened.SCHEME + ":" + path.toAbsolutePath(), active, FullScan.ALWAYS)) {
            LOG.info("The last write to {} was torn by a crash, and is dropped", path);
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                file.setLength(file.length() - SECTOR_BYTES);
                file.getFD().sync();
            } catch (IOException e) {
                throw StorageErrors.unwritable(path, e);
            }
        }
    }

    /** Returns whether a segment is undamaged and reaches the end that the manifest records. */
    private static boolean isIntact(Path path, String name, SegmentInfo active, FullScan scan) {
        try (Segment segment = new Segment(path, name, AccessMode.READ)) {
            Checkpoint end = segment.checkpoint();
            end.requireReaching(path, active.nextOffset());
            boolean unpublished = segment.read(file -> file.verifyBlocksAfter(end));
            boolean crashed = scan == FullScan.ALWAYS || unpublished || end.nextOffset() > active.nextOffset();
            LogVerifier.verifySegment(
                    segment, active, crashed ? active.firstOffset() : end.nextOffset(), end.nextOffset());
            return true;
        } catch (CorruptFileException e) {
            return false;
        }
    }
}
