package dev.cistern.storage.mvstore.recovery;

import dev.cistern.storage.mvstore.io.ChecksummedFile;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentFile;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Brings a log's folder in line with its manifest after any crash, or refuses if records are missing. */
public final class Recovery {
    private Recovery() {}

    /** The folder's manifest, which is a new one if the folder holds no log. */
    public static Manifest recover(Path folder) {
        ChecksummedFile manifestFile = Manifest.fileIn(folder);
        Optional<Manifest> stored = manifestFile.read(Manifest::decode);
        List<SegmentInfo> listed = stored.map(Manifest::segments).orElse(List.of());
        for (SegmentInfo segment : listed) {
            checkPresent(folder.resolve(segment.fileName()), segment);
        }
        try {
            for (Path leftover : leftovers(folder, listed)) {
                Files.delete(leftover);
            }
        } catch (IOException e) {
            throw StorageErrors.unwritable(folder, e);
        }
        stored.ifPresent(manifest -> TornWrite.dropFrom(folder, manifest.active()));
        return stored.orElseGet(() -> {
            Manifest fresh = new Manifest(UUID.randomUUID().toString(), List.of(SegmentInfo.empty(1, 0)));
            Segment.create(folder.resolve(fresh.active().fileName()), file -> file.commit(Checkpoint.NEW_LOG));
            manifestFile.write(fresh.encode());
            return fresh;
        });
    }

    static void checkPresent(Path file, SegmentInfo segment) {
        long size = Segment.sizeOf(file);
        if (size < 0) {
            throw StorageErrors.damaged(file, "it is missing, with the records from offset " + segment.firstOffset());
        }
        if (size < segment.bytes()) {
            throw StorageErrors.damaged(file, "it is shorter than the " + segment.bytes() + " bytes that were written");
        }
    }

    /** Files that a roll, a rewrite or retention did not finish with. None holds the only copy of a record. */
    private static List<Path> leftovers(Path folder, List<SegmentInfo> listed) throws IOException {
        Set<String> names = listed.stream().map(SegmentInfo::fileName).collect(Collectors.toSet());
        long activeOffset = listed.isEmpty() ? 0 : listed.get(listed.size() - 1).firstOffset();
        List<Path> leftovers = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                Optional<SegmentInfo> segment = SegmentInfo.named(name);
                if (Segment.isDraft(file)) {
                    leftovers.add(file);
                } else if (segment.isPresent() && !names.contains(name)) {
                    if (segment.get().firstOffset() >= activeOffset
                            && isInUse(folder, segment.get(), listed.isEmpty())) {
                        throw StorageErrors.damaged(
                                Manifest.fileIn(folder).path(), "it is missing or older than " + name);
                    }
                    leftovers.add(file);
                }
            }
        }
        return leftovers;
    }

    private static boolean isInUse(Path folder, SegmentInfo info, boolean noManifest) {
        try (Segment segment = Segment.toRead(folder, info)) {
            return segment.read(SegmentFile::hasBlocks)
                    || (noManifest && segment.checkpoint().position() != null);
        }
    }
}
