package dev.cistern.storage.mvstore.recovery;

import dev.cistern.api.storage.RepairResult;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.CorruptFileException;
import dev.cistern.storage.mvstore.io.StorageErrors;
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
 * Makes a closed log sound again. It deletes nothing: a damaged file is replaced by a copy of what is sound in it, and
 * kept under another name. The manifest is written last, so a repair that is cut short can be run again.
 */
public final class LogRepairer {
    private static final String KEPT_SUFFIX = ".replaced";

    private final Path folder;
    private final List<String> findings = new ArrayList<>();

    private LogRepairer(Path folder) {
        this.folder = folder;
    }

    /** As {@link dev.cistern.api.storage.LogStorage#repair}. */
    public static RepairResult repair(Path folder, String logId, boolean restored, long nowMillis) {
        return new LogRepairer(folder).run(logId, restored, nowMillis);
    }

    private RepairResult run(String logId, boolean restored, long nowMillis) {
        Optional<Manifest> manifest = readManifest();
        List<SegmentInfo> listed = manifest.map(Manifest::segments).orElse(List.of());
        List<SegmentInfo> chain = SegmentInventory.chain(folder, listed);
        if (manifest.isPresent() && !chain.equals(listed)) {
            findings.add("The manifest was older than the segments, and is made anew from them.");
        }
        long lastNumber = Stream.concat(listed.stream(), SegmentInventory.filesIn(folder).stream())
                .mapToLong(SegmentInfo::number)
                .max()
                .orElse(0);
        List<SegmentInfo> sound = new SegmentRepairer(folder, lastNumber, nowMillis, findings)
                .mend(chain.isEmpty() ? List.of(SegmentInfo.empty(0, 0)) : chain, furthestConsumer(), restored);
        if (!findings.isEmpty()) {
            SegmentInventory.filesIn(folder).stream()
                    .filter(file -> sound.stream().noneMatch(kept -> kept.number() == file.number()))
                    .forEach(file -> setAside(folder.resolve(file.fileName())));
            String id = manifest.map(Manifest::logId)
                    .orElse(logId.isEmpty() ? UUID.randomUUID().toString() : logId);
            Manifest.fileIn(folder).write(new Manifest(id, sound).encode());
        }
        return new RepairResult(List.copyOf(findings));
    }

    private Optional<Manifest> readManifest() {
        try {
            return Optional.of(Manifest.in(folder));
        } catch (CorruptFileException e) {
            findings.add(e.finding() + " It is made anew from the segments.");
            return Optional.empty();
        }
    }

    /** A consumer's offset shows that the log had reached it. */
    private long furthestConsumer() {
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
            AtomicFiles.rename(file, file.resolveSibling(file.getFileName() + KEPT_SUFFIX));
        } catch (IOException e) {
            throw StorageErrors.unwritable(file, e);
        }
    }
}
