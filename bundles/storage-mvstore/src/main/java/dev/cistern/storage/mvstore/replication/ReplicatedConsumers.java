package dev.cistern.storage.mvstore.replication;

import dev.cistern.storage.mvstore.io.ConsumerFile;
import dev.cistern.storage.mvstore.io.DiskSpace;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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

    /** A null offset removes the consumer. A change that the file already reflects is skipped, so a replay never moves a consumer back. */
    void apply(long index, String id, @Nullable Long offset) {
        if (index > current.index()) {
            SortedMap<String, Long> offsets = new TreeMap<>(current.offsets());
            offsets.compute(id, (same, old) -> offset);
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
