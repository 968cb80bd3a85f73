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

/** Determines which segment files make up a log whose manifest may be missing or stale. */
final class SegmentInventory {
    private SegmentInventory() {}

    /** Lists the segment files in a folder, with only the information that their names give. */
    static List<SegmentInfo> filesIn(Path folder) {
        try {
            return Folders.listNames(folder).stream()
                    .flatMap(name -> SegmentInfo.fromFileName(name).stream())
                    .toList();
        } catch (IOException e) {
            throw StorageErrors.unreadable(folder, e);
        }
    }

    /** Returns the log's segments, oldest first. A listed segment whose file exists wins over any unlisted file. */
    static List<SegmentInfo> resolveChain(Path folder, List<SegmentInfo> listed) {
        NavigableMap<Long, SegmentInfo> byOffset = new TreeMap<>();
        // Two files can start at the same offset, after a rewrite or after an empty segment was rolled. The file that
        // reaches furthest wins, and then the newest.
        filesIn(folder).stream()
                .filter(file -> listed.stream().noneMatch(known -> known.number() == file.number()))
                .filter(file ->
                        listed.isEmpty() || file.firstOffset() >= listed.get(0).firstOffset())
                .map(file -> file.withNextOffset(endOf(folder, file)))
                .sorted(Comparator.comparingLong(SegmentInfo::nextOffset).thenComparingLong(SegmentInfo::number))
                .forEach(file -> byOffset.put(file.firstOffset(), file));
        for (SegmentInfo known : listed) {
            SegmentInfo other = byOffset.get(known.firstOffset());
            byOffset.put(
                    known.firstOffset(),
                    other == null || Files.exists(folder.resolve(known.fileName()))
                            ? known
                            : other.withNextOffset(Math.max(other.nextOffset(), known.nextOffset())));
        }
        List<SegmentInfo> chain = new ArrayList<>();
        for (SegmentInfo segment : byOffset.values()) {
            // Skip the empty file of a failed roll, which the previous segment has since grown past.
            if (chain.isEmpty()
                    || listed.contains(segment)
                    || endOf(folder, chain.get(chain.size() - 1)) <= segment.firstOffset()) {
                chain.add(segment);
            }
        }
        return chain;
    }

    /** Returns a segment's checkpoint; empty if it is unreadable because of corruption. */
    static Optional<Checkpoint> checkpointOf(Path folder, SegmentInfo info) {
        try (Segment segment = Segment.openReadOnly(folder, info)) {
            return Optional.of(segment.checkpoint());
        } catch (CorruptFileException e) {
            return Optional.empty();
        }
    }

    private static long endOf(Path folder, SegmentInfo info) {
        return checkpointOf(folder, info).map(Checkpoint::nextOffset).orElse(info.firstOffset());
    }
}
