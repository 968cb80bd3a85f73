package dev.cistern.storage.mvstore.replication;

import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.DiskSpace;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/** A replica's consumer offsets. A commit is durable in the Raft log, so the file is written only now and then. Thread-safe. */
public final class ReplicatedConsumers {
    private final Path folder;
    private final ConsumerFile shown;
    private final DiskSpace space;
    private volatile ConsumerFile.Replicated current;
    private ConsumerFile.Replicated written;

    public ReplicatedConsumers(Path folder, ConsumerFile shown, DiskSpace space) {
        this.folder = folder;
        this.shown = shown;
        this.space = space;
        written = ConsumerFile.Replicated.readFrom(folder);
        current = written;
    }

    public synchronized void flush() {
        ConsumerFile.Replicated latest = current;
        if (!latest.equals(written)) {
            space.withReserve(() -> latest.writeTo(folder));
            written = latest;
        }
    }

    ConsumerFile.Replicated current() {
        return current;
    }

    OptionalLong offsetOf(String id) {
        Long offset = current.offsets().get(id);
        return offset == null ? OptionalLong.empty() : OptionalLong.of(offset);
    }

    /** A change that the file already reflects is skipped, so a replay never moves a consumer back. */
    void apply(long index, ConsumerChange change) {
        if (index > current.index() && offsetOf(change.id()).equals(change.from())) {
            SortedMap<String, Long> offsets = new TreeMap<>(current.offsets());
            offsets.remove(change.id());
            change.to().ifPresent(offset -> offsets.put(change.id(), offset));
            replace(new ConsumerFile.Replicated(index, offsets));
        }
    }

    void replace(ConsumerFile.Replicated next) {
        current = next;
        shown.show(next.offsets());
    }

    boolean haveRead(long offset) {
        return current.offsets().values().stream().allMatch(next -> next >= offset);
    }
}
