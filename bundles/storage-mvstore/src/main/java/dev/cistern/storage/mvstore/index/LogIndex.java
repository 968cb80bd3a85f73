package dev.cistern.storage.mvstore.index;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.IndexStatus;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.common.files.Folders;
import dev.cistern.storage.mvstore.io.StorageErrors;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.BlockReader;
import dev.cistern.storage.mvstore.segment.SegmentInfo;
import dev.cistern.storage.mvstore.segment.Segments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The index files of one log. Offsets that no file covers are searched by reading them, so a file that is missing or
 * damaged only costs time until it is built again. One thread builds files, while any thread may search.
 */
public final class LogIndex {
    private static final Logger LOG = LoggerFactory.getLogger(LogIndex.class);

    /** Fewer records than this at the end of the active segment are quickly read, and wait for more. */
    private static final int MIN_PROVISIONAL_RECORDS = 8192;

    private interface FileRead<T> {
        T from(IndexFile file) throws IOException;
    }

    private final Path folder;
    private final Segments segments;
    private final LongSupplier logEnd;

    /** By first offset. The ranges do not overlap. */
    private final NavigableMap<Long, IndexFile> files = new ConcurrentSkipListMap<>();

    private volatile boolean closed;

    /** Takes over the files that fit the log, and deletes all others. */
    public LogIndex(Path logFolder, Segments segments, LongSupplier logEnd) {
        folder = folderIn(logFolder);
        this.segments = segments;
        this.logEnd = logEnd;
        try {
            for (String name : Folders.listNames(folder)) {
                IndexFile.named(folder, segments.logId(), name)
                        .filter(file -> file.range.from() < file.range.to() && file.range.to() <= logEnd.getAsLong())
                        .ifPresentOrElse(this::add, () -> delete(folder.resolve(name)));
            }
        } catch (IOException e) {
            LOG.warn("The index in {} cannot be listed, so searches read the log", folder, e);
        }
    }

    /** Deletes the index of a closed log. */
    public static void deleteIn(Path logFolder) {
        try {
            Folders.deleteTree(folderIn(logFolder));
        } catch (IOException e) {
            throw StorageErrors.unwritable(folderIn(logFolder), e);
        }
    }

    public IndexStatus status() {
        long bytes = 0;
        long first = segments.firstOffset();
        long unindexed = -first;
        for (IndexFile file : files.tailMap(first, true).values()) {
            bytes += file.sizeBytes();
            unindexed -= file.range.to() - file.range.from();
        }
        return new IndexStatus(bytes, Math.max(0, unindexed + logEnd.getAsLong()));
    }

    /** Builds one missing file, the newest first, since recent changes are searched most. Returns false if none is due. */
    public boolean buildNext() {
        List<SegmentInfo> all = segments.all();
        long end = logEnd.getAsLong();
        for (int i = all.size() - 1; i >= 0 && !closed; i--) {
            SegmentInfo segment = all.get(i);
            boolean active = i == all.size() - 1;
            long from = endOfFiles(segment, active ? IndexFile.Kind.PROVISIONAL : IndexFile.Kind.FINAL);
            // A roll may have sealed the active segment since it was looked up, and no file may span two segments.
            long to = active && segments.all().equals(all) ? end : segment.nextOffset();
            if (to - from >= (active ? MIN_PROVISIONAL_RECORDS : 1)) {
                return build(from, to, active);
            }
        }
        return false;
    }

    /** Deletes the files that start before an offset. */
    public synchronized void removeBefore(long offset) {
        files.headMap(offset).values().forEach(this::remove);
    }

    public boolean isClosed() {
        return closed;
    }

    /** Cancels a build. No file is written or deleted after the call. */
    public synchronized void close() {
        closed = true;
    }

    /**
     * Returns the ranges that may contain one of the terms, among the offsets that the index treats together with the
     * given one.
     */
    Candidates candidatesAround(long offset, Set<Long> terms) {
        Map.Entry<Long, IndexFile> floor = files.floorEntry(offset);
        if (floor != null && offset < floor.getValue().range.to()) {
            OffsetRange range = floor.getValue().range;
            return new Candidates(
                    range, read(floor.getValue(), file -> file.spansWith(terms)).orElse(List.of(range)));
        }
        Long next = files.higherKey(offset);
        return Candidates.all(
                new OffsetRange(floor == null ? 0 : floor.getValue().range.to(), next == null ? Long.MAX_VALUE : next));
    }

    /** Implements {@link dev.cistern.api.storage.ChangeLog#keyDefinitions}. */
    public List<TableDefinition> keyDefinitions(Predicate<TableId> tables) {
        Set<TableDefinition> found = new LinkedHashSet<>();
        List<SegmentInfo> all = segments.all();
        for (SegmentInfo segment : all) {
            long covered = segment.firstOffset();
            for (IndexFile file : files.subMap(covered, segment.nextOffset()).values()) {
                Optional<List<TableDefinition>> listed = read(file, IndexFile::keyDefinitions);
                listed.orElse(List.of()).stream()
                        .filter(table -> tables.test(table.id()))
                        .forEach(found::add);
                covered = listed.isPresent() && file.range.from() == covered ? file.range.to() : covered;
            }
            if (covered < segment.nextOffset() || segment.equals(all.get(all.size() - 1))) {
                segments.schemasAt(segment.firstOffset()).stream()
                        .filter(schema -> tables.test(schema.table()))
                        .sorted(Comparator.comparingInt(TableSchema::id))
                        .forEach(schema -> found.add(schema.definition().withKeyAnd(List.of())));
            }
        }
        return List.copyOf(found);
    }

    /** Implements {@link dev.cistern.api.storage.ChangeLog#largestTransactions}. */
    public List<TransactionSummary> largestTransactions(OffsetRange range, LongFunction<Block> blocks) {
        LargestTransactions largest = new LargestTransactions();
        for (long offset = range.from(); offset < range.to(); ) {
            Optional<IndexFile> whole =
                    Optional.ofNullable(files.get(offset)).filter(file -> file.range.to() <= range.to());
            Optional<ByteReader> listed = whole.flatMap(file -> read(file, IndexFile::largestTransactions));
            if (listed.isPresent()) {
                largest.addAll(listed.get());
                offset = whole.orElseThrow().range.to();
                continue;
            }
            Block block = blocks.apply(offset);
            long end = Math.min(
                    Math.min(block.nextOffset(), range.to()),
                    requireNonNullElse(files.higherKey(offset), Long.MAX_VALUE));
            BlockReader records = new BlockReader().start(block, offset);
            for (LogRecord record = records.next(); record != null && record.offset() < end; record = records.next()) {
                largest.add(record);
            }
            offset = end;
        }
        return largest.summaries();
    }

    private static Path folderIn(Path logFolder) {
        return logFolder.resolve("index");
    }

    /** The end of the consecutive files at a segment's start. Final files always count. */
    private long endOfFiles(SegmentInfo segment, IndexFile.Kind accepted) {
        long end = segment.firstOffset();
        for (IndexFile file = files.get(end);
                file != null && (file.kind == IndexFile.Kind.FINAL || file.kind == accepted);
                file = files.get(end)) {
            end = file.range.to();
            if (accepted == IndexFile.Kind.FINAL && end >= segment.nextOffset()) {
                break;
            }
        }
        return end;
    }

    private boolean build(long from, long to, boolean active) {
        IndexBuilder builder = new IndexBuilder(from);
        long offset = from;
        while (offset < to && !builder.isFull()) {
            Block block = closed ? null : segments.blockAt(offset);
            if (block == null) {
                return false;
            }
            builder.add(block, offset);
            offset = block.nextOffset();
        }
        IndexFile.Kind kind = !active || builder.isFull() ? IndexFile.Kind.FINAL : IndexFile.Kind.PROVISIONAL;
        builder.endSpan(offset);
        publish(new IndexFile(folder, segments.logId(), new OffsetRange(from, offset), kind), builder);
        return true;
    }

    private synchronized void publish(IndexFile file, IndexBuilder contents) {
        try {
            if (!closed) {
                if (!Files.isDirectory(folder)) {
                    Files.createDirectory(folder);
                }
                removeOverlapping(file.range);
                file.write(contents);
                files.put(file.range.from(), file);
            }
        } catch (IOException e) {
            delete(file.path().resolveSibling(file.path().getFileName() + ".tmp"));
            throw StorageErrors.unwritable(file.path(), e);
        }
    }

    private void add(IndexFile file) {
        removeOverlapping(file.range);
        files.put(file.range.from(), file);
    }

    private void removeOverlapping(OffsetRange range) {
        long from = requireNonNullElse(files.floorKey(range.from()), range.from());
        files.subMap(from, range.to()).values().stream()
                .filter(file -> file.range.to() > range.from())
                .toList()
                .forEach(this::remove);
    }

    private synchronized void remove(IndexFile file) {
        if (files.remove(file.range.from(), file)) {
            delete(file.path());
        }
    }

    private void delete(Path path) {
        try {
            if (!closed) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            LOG.warn("The index file {} cannot be deleted", path, e);
        }
    }

    /** Returns empty if the file is damaged, or has just been removed. A damaged file is deleted, and so built again. */
    private <T> Optional<T> read(IndexFile file, FileRead<T> read) {
        try {
            return Optional.of(read.from(file));
        } catch (IOException | RuntimeException e) {
            if (files.containsValue(file)) {
                LOG.warn("The index file {} cannot be read, and will be built again: {}", file.path(), e.toString());
                remove(file);
            }
            return Optional.empty();
        }
    }
}
