package dev.cistern.storage.mvstore.recovery;

import dev.cistern.common.files.Folders;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.io.TaggedFields;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes a log's folder consistent with its manifest after a crash, or fails if stored records are missing. */
public final class Recovery {
    private Recovery() {}

    /** Recovers the folder and returns its manifest. Creates an empty log with the given id if the folder has none. */
    public static Manifest recover(Path folder, String newLogId) {
        Optional<Manifest> stored = Manifest.fileIn(folder).read(Manifest::decode);
        List<SegmentInfo> listed = stored.map(Manifest::segments).orElse(List.of());
        for (SegmentInfo segment : listed) {
            checkPresent(folder.resolve(segment.fileName()), segment);
        }
        try {
            for (Path leftover : findLeftovers(folder, listed)) {
                Files.delete(leftover);
            }
        } catch (IOException e) {
            throw StorageErrors.unwritable(folder, e);
        }
        stored.ifPresent(manifest -> TornWrite.dropIfTorn(folder, manifest.active()));
        return stored.orElseGet(() -> {
            Manifest fresh = new Manifest(newLogId, List.of(SegmentInfo.empty(1, 0)), TaggedFields.NONE);
            Segment.create(folder.resolve(fresh.active().fileName()), file -> file.commit(Checkpoint.NEW_LOG));
            fresh.writeTo(folder);
            return fresh;
        });
    }

    static void checkPresent(Path file, SegmentInfo segment) {
        long size = Segment.sizeOf(file);
        if (size < 0) {
            throw StorageErrors.corrupt(file, "it is missing, with the records from offset " + segment.firstOffset());
        }
        if (size < segment.bytes()) {
            throw StorageErrors.corrupt(file, "it is shorter than the " + segment.bytes() + " bytes that were written");
        }
    }

    /**
     * Lists the files that an unfinished roll, rewrite or removal left behind. Fails if an unlisted segment may hold
     * the only copy of some records, because the manifest must then be missing or stale.
     */
    private static List<Path> findLeftovers(Path folder, List<SegmentInfo> listed) throws IOException {
        Set<String> names = listed.stream().map(SegmentInfo::fileName).collect(Collectors.toSet());
        long activeOffset = listed.isEmpty() ? 0 : listed.get(listed.size() - 1).firstOffset();
        List<Path> leftovers = new ArrayList<>();
        for (String name : Folders.listNames(folder)) {
            Path file = folder.resolve(name);
            Optional<SegmentInfo> segment = SegmentInfo.fromFileName(name);
            if (Segment.isTemporary(file)) {
                leftovers.add(file);
            } else if (segment.isPresent() && !names.contains(name)) {
                if (segment.get().firstOffset() >= activeOffset && hasData(folder, segment.get(), listed.isEmpty())) {
                    throw StorageErrors.corrupt(Manifest.fileIn(folder).path(), "it is missing or older than " + name);
                }
                leftovers.add(file);
            }
        }
        return leftovers;
    }

    /** Returns whether a segment has records or, if the manifest is missing, at least a source position. */
    private static boolean hasData(Path folder, SegmentInfo info, boolean manifestMissing) {
        try (Segment segment = Segment.openReadOnly(folder, info)) {
            return segment.read(SegmentFile::hasBlocks)
                    || (manifestMissing && segment.checkpoint().position() != null);
        }
    }
}
