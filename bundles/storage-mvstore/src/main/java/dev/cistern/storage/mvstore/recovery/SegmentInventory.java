package dev.cistern.storage.mvstore.recovery;

import dev.cistern.common.files.Folders;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import dev.cistern.storage.mvstore.segment.Segment;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Works out which segments make up a log whose manifest may be missing or stale. */
final class SegmentInventory {
    private SegmentInventory() {}

    /** The segments that have a file in a folder. */
    static List<SegmentInfo> filesIn(Path folder) {
        try {
            return Folders.names(folder).stream()
                    .flatMap(name -> SegmentInfo.named(name).stream())
                    .toList();
        } catch (IOException e) {
            throw StorageErrors.unreadable(folder, e);
        }
    }

    /** Oldest first. Where the manifest lists a file that exists, it is believed. */
    static List<SegmentInfo> chain(Path folder, List<SegmentInfo> listed) {
        NavigableMap<Long, SegmentInfo> byOffset = new TreeMap<>();
        // A rewrite leaves two files that start at one offset, and so does the roll of an empty segment.
        filesIn(folder).stream()
                .filter(file -> listed.stream().noneMatch(known -> known.number() == file.number()))
                .filter(file ->
                        listed.isEmpty() || file.firstOffset() >= listed.get(0).firstOffset())
                .map(file -> file.reaching(endOf(folder, file)))
                .sorted(Comparator.comparingLong(SegmentInfo::nextOffset).thenComparingLong(SegmentInfo::number))
                .forEach(file -> byOffset.put(file.firstOffset(), file));
        for (SegmentInfo known : listed) {
            SegmentInfo other = byOffset.get(known.firstOffset());
            byOffset.put(
                    known.firstOffset(),
                    other == null || Files.exists(folder.resolve(known.fileName()))
                            ? known
                            : other.reaching(Math.max(other.nextOffset(), known.nextOffset())));
        }
        List<SegmentInfo> chain = new ArrayList<>();
        for (SegmentInfo segment : byOffset.values()) {
            // A roll that failed leaves an empty file, and the segment before it goes on.
            if (chain.isEmpty()
                    || listed.contains(segment)
                    || endOf(folder, chain.get(chain.size() - 1)) <= segment.firstOffset()) {
                chain.add(segment);
            }
        }
        return chain;
    }

    /** Empty if it is damaged. */
    static Optional<Checkpoint> checkpointOf(Path folder, SegmentInfo info) {
        try (Segment segment = Segment.toRead(folder, info)) {
            return Optional.of(segment.checkpoint());
        } catch (CorruptFileException e) {
            return Optional.empty();
        }
    }

    private static long endOf(Path folder, SegmentInfo info) {
        return checkpointOf(folder, info).map(Checkpoint::nextOffset).orElse(info.firstOffset());
    }
}
