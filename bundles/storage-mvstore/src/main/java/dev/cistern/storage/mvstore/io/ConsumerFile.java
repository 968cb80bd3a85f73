package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file that stores the next offset of each consumer. Changes that arrive during a write share the next one, so the rate of
 * commits grows with the number of consumers. Thread-safe, and an interrupt does not abort a call.
 */
public final class ConsumerFile {
    private static final int MAX_CONSUMERS = 10_000;

    /** The tag of the index of the last replicated change that the file reflects. */
    private static final int APPLIED_INDEX = 1;

    /** A replica's offsets as of the change at an index. */
    public record Replicated(long index, SortedMap<String, Long> offsets) {
        public static Replicated readFrom(Path folder) {
            return fileIn(folder).read(ConsumerFile::decode).orElseGet(() -> new Replicated(0, new TreeMap<>()));
        }

        public void writeTo(Path folder) {
            fileIn(folder)
                    .write(encode(
                            TaggedFields.NONE.with(
                                    APPLIED_INDEX,
                                    new ByteWriter().putVarLong(index).toByteArray()),
                            offsets));
        }
    }

    /** The changes of one write. An empty value removes its consumer. */
    private static final class Group {
        final Map<String, OptionalLong> changes = new HashMap<>();
        boolean ended;

        @Nullable
        CisternException failure;
    }

    private final ChecksummedFile file;
    private final DiskSpace space;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition writeEnded = lock.newCondition();
    private volatile SortedMap<String, Long> offsets;
    private Group waiting = new Group();
    private @Nullable Group writing;

    public ConsumerFile(Path folder, DiskSpace space) {
        this.space = space;
        file = fileIn(folder);
        offsets = offsetsIn(folder);
    }

    public static ChecksummedFile fileIn(Path folder) {
        return new ChecksummedFile(folder, "consumers");
    }

    public static SortedMap<String, Long> offsetsIn(Path folder) {
        return Replicated.readFrom(folder).offsets();
    }

    public static ByteWriter encode(SortedMap<String, Long> offsets) {
        return encode(TaggedFields.NONE, offsets);
    }

    private static ByteWriter encode(TaggedFields fields, SortedMap<String, Long> offsets) {
        ByteWriter out = fields.encodeHeader();
        offsets.forEach((id, offset) -> out.putString(id).putVarLong(offset));
        return out;
    }

    /** Returns the durable offsets. */
    public SortedMap<String, Long> offsets() {
        return Collections.unmodifiableSortedMap(offsets);
    }

    /** Returns once the offset is durable. {@code check} runs first, and {@link #withOldestOffset} cannot come in between. */
    public void put(String id, long offset, Runnable check) {
        change(id, OptionalLong.of(offset), () -> {
            check.run();
            requireRoomFor(id);
        });
    }

    /** Refuses a new consumer if the log has too many. */
    public void requireRoomFor(String id) {
        lock.lock();
        try {
            if (!offsets.containsKey(id)
                    && offsets.size()
                                    + unwritten()
                                            .filter(change -> !offsets.containsKey(change.getKey()))
                                            .count()
                            >= MAX_CONSUMERS) {
                throw CisternException.conflict(
                        "A store keeps at most " + MAX_CONSUMERS + " consumers",
                        "Delete the consumers that are no longer used");
            }
        } finally {
            lock.unlock();
        }
    }

    /** Replaces the offsets without writing them, for a replica, which has the Raft log and writes them itself. */
    public void show(SortedMap<String, Long> replicated) {
        offsets = replicated;
    }

    /** Returns whether the consumer was known. */
    public boolean remove(String id, Runnable check) {
        boolean known = offsets.containsKey(id);
        change(id, OptionalLong.empty(), check);
        return known;
    }

    /** Runs an action with the lowest offset that is stored or about to be. Meanwhile no consumer can move. */
    public boolean withOldestOffset(LongPredicate action) {
        lock.lock();
        try {
            return action.test(LongStream.concat(
                            offsets.values().stream().mapToLong(Long::longValue),
                            unwritten().flatMapToLong(change -> change.getValue().stream()))
                    .reduce(Long.MAX_VALUE, Math::min));
        } finally {
            lock.unlock();
        }
    }

    /** Waits for the accepted changes to be written. The caller must have made all later checks fail. */
    public void awaitWrites() {
        lock.lock();
        try {
            while (unwritten().findAny().isPresent()) {
                writeEnded.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }

    private void change(String id, OptionalLong offset, Runnable check) {
        lock.lock();
        try {
            check.run();
            Group group = waiting;
            group.changes.put(id, offset);
            while (!group.ended) {
                if (writing == null) {
                    writeWaiting();
                } else {
                    writeEnded.awaitUninterruptibly();
                }
            }
            if (group.failure != null) {
                throw group.failure;
            }
        } finally {
            lock.unlock();
        }
    }

    /** Releases the lock during the write, so that the next group can form. */
    private void writeWaiting() {
        Group group = waiting;
        waiting = new Group();
        writing = group;
        lock.unlock();
        try {
            SortedMap<String, Long> changed = new TreeMap<>(offsets);
            group.changes.forEach(
                    (id, offset) -> offset.ifPresentOrElse(value -> changed.put(id, value), () -> changed.remove(id)));
            if (!changed.equals(offsets)) {
                space.withReserve(() -> file.write(encode(changed)));
                offsets = changed;
            }
        } catch (RuntimeException | Error e) {
            group.failure = CisternException.of(e);
        } finally {
            lock.lock();
            group.ended = true;
            writing = null;
            writeEnded.signalAll();
        }
    }

    private Stream<Map.Entry<String, OptionalLong>> unwritten() {
        return Stream.concat(Stream.ofNullable(writing), Stream.of(waiting))
                .flatMap(group -> group.changes.entrySet().stream());
    }

    private static Replicated decode(Path path, ByteReader in) {
        long index = TaggedFields.decodeHeader(path, in, Set.of(APPLIED_INDEX))
                .get(APPLIED_INDEX)
                .map(value -> new ByteReader(value).varLong())
                .orElse(0L);
        SortedMap<String, Long> decoded = new TreeMap<>();
        while (in.hasRemaining()) {
            decoded.put(in.string(), in.varLong());
        }
        return new Replicated(index, decoded);
    }
}
