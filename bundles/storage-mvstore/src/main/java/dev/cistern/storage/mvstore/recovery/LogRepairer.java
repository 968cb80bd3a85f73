package dev.cistern.storage.mvstore.recovery;

import dev.cistern.api.storage.RepairResult;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.io.TaggedFields;
import dev.cistern.storage.mvstore.segment.Manifest;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Repairs a closed log without deleting anything. A damaged segment is replaced by a copy of its intact transactions,
 * and the original is kept under another name. The manifest is written last, so an interrupted repair can be run again.
 */
public final class LogRepairer {
    private static final String REPLACED_SUFFIX = ".replaced";

    private final Path folder;
    private final List<String> findings = new ArrayList<>();

    private LogRepairer(Path folder) {
        this.folder = folder;
    }

    /** Implements {@link dev.cistern.api.storage.LogStorage#repair}. The caller must hold the folder's lock. */
    public static RepairResult repair(Path folder, String logId, boolean restored, long nowMillis) {
        return new LogRepairer(folder).run(logId, restored, nowMillis);
    }

    private RepairResult run(String logId, boolean restored, long nowMillis) {
        Optional<Manifest> manifest = readManifest();
        List<SegmentInfo> listed = manifest.map(Manifest::segments).orElse(List.of());
        List<SegmentInfo> chain = SegmentInventory.resolveChain(folder, listed);
        if (manifest.isPresent() && !chain.equals(listed)) {
            findings.add("The manifest was older than the segments, and was rebuilt from them.");
        }
        long lastNumber = Stream.concat(listed.stream(), SegmentInventory.filesIn(folder).stream())
                .mapToLong(SegmentInfo::number)
                .max()
                .orElse(0);
        List<SegmentInfo> repaired = new SegmentRepairer(folder, lastNumber, nowMillis, findings)
                .repair(chain.isEmpty() ? List.of(SegmentInfo.empty(0, 0)) : chain, highestConsumerOffset(), restored);
        if (!findings.isEmpty()) {
            SegmentInventory.filesIn(folder).stream()
                    .filter(file -> repaired.stream().noneMatch(kept -> kept.number() == file.number()))
                    .forEach(file -> setAside(folder.resolve(file.fileName())));
            String id = manifest.map(Manifest::logId)
                    .orElse(logId.isEmpty() ? UUID.randomUUID().toString() : logId);
            new Manifest(id, repaired, manifest.map(Manifest::fields).orElse(TaggedFields.NONE)).writeTo(folder);
        }
        return new RepairResult(List.copyOf(findings));
    }

    private Optional<Manifest> readManifest() {
        try {
            return Optional.of(Manifest.readFrom(folder));
        } catch (CorruptFileException e) {
            findings.add(e.finding() + " It was rebuilt from the segments.");
            return Optional.empty();
        }
    }

    /** Returns the highest consumer offset, which proves that the log once reached that offset. */
    private long highestConsumerOffset() {
        try {
            return ConsumerFile.offsetsIn(folder).values().stream().reduce(0L, Math::max);
        } catch (CorruptFileException e) {
            findings.add(e.finding() + " The consumers' offsets are lost; set each again with cdc:seek.");
            setAside(ConsumerFile.fileIn(folder).path());
            return 0;
        }
    }

    private static void setAside(Path file) {
        try {
            AtomicFiles.rename(file, file.resolveSibling(file.getFileName() + REPLACED_SUFFIX));
        } catch (IOException e) {
            throw StorageErrors.unwritable(file, e);
        }
    }
}
