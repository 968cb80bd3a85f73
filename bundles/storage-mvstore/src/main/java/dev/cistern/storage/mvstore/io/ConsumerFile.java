package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The file that stores the next offset of each consumer. Thread-safe. Retention synchronises on this object, so that no
 * consumer moves while a segment is being removed.
 */
public final class ConsumerFile {
    private static final int MAX_CONSUMERS = 10_000;

    private final ChecksummedFile file;
    private final DiskSpace space;
    private volatile SortedMap<String, Long> offsets;

    public ConsumerFile(Path folder, DiskSpace space) {
        this.space = space;
        file = fileIn(folder);
        offsets = offsetsIn(folder);
    }

    public static ChecksummedFile fileIn(Path folder) {
        return new ChecksummedFile(folder, "consumers");
    }

    public static SortedMap<String, Long> offsetsIn(Path folder) {
        return fileIn(folder).read(ConsumerFile::decode).orElseGet(TreeMap::new);
    }

    public SortedMap<String, Long> offsets() {
        return Collections.unmodifiableSortedMap(offsets);
    }

    public synchronized void put(String id, long offset) {
        SortedMap<String, Long> changed = new TreeMap<>(offsets);
        if (changed.put(id, offset) == null && changed.size() > MAX_CONSUMERS) {
            throw CisternException.conflict(
                    "A store keeps at most " + MAX_CONSUMERS + " consumers",
                    "Delete the consumers that are no longer used");
        }
        save(changed);
    }

    public synchronized boolean remove(String id) {
        SortedMap<String, Long> changed = new TreeMap<>(offsets);
        boolean known = changed.remove(id) != null;
        save(changed);
        return known;
    }

    private void save(SortedMap<String, Long> changed) {
        if (!changed.equals(offsets)) {
            ByteWriter out = TaggedFields.NONE.encodeHeader();
            changed.forEach((id, offset) -> out.putString(id).putVarLong(offset));
            space.withReserve(() -> file.write(out));
            offsets = changed;
        }
    }

    private static SortedMap<String, Long> decode(Path path, ByteReader in) {
        TaggedFields.decodeHeader(path, in, Set.of());
        SortedMap<String, Long> decoded = new TreeMap<>();
        while (in.hasRemaining()) {
            decoded.put(in.string(), in.varLong());
        }
        return decoded;
    }
}
