package dev.cistern.storage.mvstore.recovery;

import dev.cistern.common.files.AtomicFiles;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes a backup safe to continue, when it is first opened. The original log went on after the backup, and consumers may have read
 * those offsets, so they are skipped. A file in the backup marks that this is still to do. After a crash it is done again.
 */
public final class LogRestore {
    private static final String MARKER = "restore-pending";

    private LogRestore() {}

    public static void markPending(Path folder) throws IOException {
        AtomicFiles.write(folder.resolve(MARKER), new byte[0]);
    }

    /** The caller must hold the folder's lock. */
    public static void finishIfPending(Path folder, long nowMillis) {
        if (!Files.exists(folder.resolve(MARKER))) {
            return;
        }
        try {
            Manifest manifest = Manifest.readFrom(folder);
            deleteUnlisted(folder, manifest);
            long lastNumber = manifest.segments().stream()
                    .mapToLong(SegmentInfo::number)
                    .max()
                    .orElseThrow();
            SegmentInfo next = new SegmentRepairer(folder, lastNumber, nowMillis, new ArrayList<>())
                    .continueBackup(manifest.active());
            Manifest restored = manifest.replacing(manifest.active(), List.of(next));
            restored.writeTo(folder);
            deleteUnlisted(folder, restored);
            Files.delete(folder.resolve(MARKER));
            AtomicFiles.syncFolderOf(folder.resolve(MARKER));
        } catch (IOException e) {
            throw StorageErrors.unwritable(folder, e);
        }
    }

    private static void deleteUnlisted(Path folder, Manifest manifest) throws IOException {
        Set<Long> listed = manifest.segments().stream().map(SegmentInfo::number).collect(Collectors.toSet());
        for (SegmentInfo file : SegmentInventory.filesIn(folder)) {
            if (!listed.contains(file.number())) {
                Files.delete(folder.resolve(file.fileName()));
            }
        }
    }
}
