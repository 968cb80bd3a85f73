package dev.cistern.storage.mvstore.segment;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.io.Checksums;
import dev.cistern.storage.mvstore.io.MvStoreMemory;
import dev.cistern.storage.mvstore.io.StorageErrors;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.DataType;
import org.h2.mvstore.type.LongDataType;
import org.h2.mvstore.type.StringDataType;
import org.jspecify.annotations.Nullable;

/**
 * One open MVStore file: blocks, the schemas that they use, the reader's state and a checkpoint. Every value is
 * checksummed. One thread writes while any number read. Failures are MVStore's own; {@link Segment} names them.
 */
public final class SegmentFile {
    private static final String CHECKPOINT = "checkpoint";
    private static final String STATE_KEYS = "stateKeys";

    private static final int PAGE_BYTES = 1500;
    private static final byte[] PLACEHOLDER = {};

    private final MVStore store;
    private final MVMap<Long, byte[]> blocks;
    private final MVMap<Long, byte[]> storedSchemas;
    private final MVMap<String, byte[]> state;
    private final MVMap<String, byte[]> header;
    private final Map<Integer, TableSchema> schemas = new ConcurrentHashMap<>();

    private SegmentFile(MVStore store) {
        this.store = store;
        blocks = map("blocks", LongDataType.INSTANCE);
        storedSchemas = map("schemas", LongDataType.INSTANCE);
        state = map("state", StringDataType.INSTANCE);
        header = map("header", StringDataType.INSTANCE);
        storedSchemas.forEach((id, stored) -> schemas.put(
                id.intValue(),
                new TableSchema(id.intValue(), SharedDefinitions.of(TableDefinition.decode(unseal(id, stored))))));
    }

    /** Opens a file, or makes it if it is absent and {@code writable}. */
    static SegmentFile open(String name, boolean writable) {
        MVStore.Builder builder = new MVStore.Builder()
                .fileName(name)
                .keysPerPage(16)
                // A commit writes each page that it touches whole, with all the earlier blocks in it.
                .pageSplitSize(PAGE_BYTES)
                // Both are needed, or MVStore commits by itself in the middle of a batch.
                .autoCommitDisabled()
                .autoCommitBufferSize(0);
        MVStore store = MvStoreMemory.open(writable ? builder : builder.readOnly());
        try {
            // With reuse, a crash between a chunk and the file header loses commits that were synced.
            store.setReuseSpace(false);
            return new SegmentFile(store);
        } catch (RuntimeException e) {
            store.closeImmediately();
            throw e;
        }
    }

    /** Reads the last block that starts at or before an offset. Checking and decoding it needs no open file. */
    Supplier<Block> blockFrom(long offset) {
        return MvStoreMemory.read(() -> loadBlockFrom(offset));
    }

    private Supplier<Block> loadBlockFrom(long offset) {
        Long key = blocks.floorKey(offset);
        byte[] stored = key == null ? null : blocks.get(key);
        if (key == null || stored == null || stored.length == PLACEHOLDER.length) {
            throw new IllegalStateException("the records are missing");
        }
        return () -> StoredBlock.decode(key, stored, schemas);
    }

    public boolean hasBlocks() {
        return !blocks.isEmpty();
    }

    public Collection<TableSchema> schemas() {
        return List.copyOf(schemas.values());
    }

    public int schemaCount() {
        return schemas.size();
    }

    Optional<byte[]> stateOf(String key) {
        return Optional.ofNullable(state.get(key)).map(stored -> unseal(key, stored));
    }

    public Map<String, byte[]> state() {
        Map<String, byte[]> values = new HashMap<>();
        state.forEach((key, stored) -> values.put(key, unseal(key, stored)));
        // A damaged name makes MVStore open an empty map, which no value's checksum would show.
        if (values.size() != headerValue(STATE_KEYS).varInt()) {
            throw new IllegalStateException("part of the reader's state is missing");
        }
        return values;
    }

    SortedMap<String, byte[]> state(String prefix) {
        SortedMap<String, byte[]> values = new TreeMap<>();
        Cursor<String, byte[]> cursor = state.cursor(prefix);
        while (cursor.hasNext() && cursor.next().startsWith(prefix)) {
            values.put(cursor.getKey(), unseal(cursor.getKey(), cursor.getValue()));
        }
        return values;
    }

    Checkpoint checkpoint(Path path) {
        ByteReader in = headerValue(CHECKPOINT);
        StorageErrors.checkVersion(path, in.u8());
        return Checkpoint.decode(in);
    }

    public void put(StoredBlock stored) {
        Block block = stored.block();
        block.schemas().values().forEach(this::put);
        blocks.put(block.firstOffset(), stored.bytes());
        // This splits off a page for the next block, which would otherwise have this one written again.
        blocks.put(block.nextOffset(), PLACEHOLDER);
    }

    public void put(TableSchema schema) {
        if (!schemas.containsKey(schema.id())) {
            // A copy, since the writer evicts a schema only when nobody holds the object that it handed out.
            schemas.put(schema.id(), new TableSchema(schema.id(), schema.definition()));
            storedSchemas.put(
                    (long) schema.id(),
                    Checksums.seal(schema.id(), schema.definition().encode()));
        }
    }

    public void putState(String key, byte @Nullable [] value) {
        if (value == null) {
            state.remove(key);
        } else {
            state.put(key, Checksums.seal(key, value));
        }
    }

    /** Checks the blocks of a transaction that was never published, and tells whether there are any. */
    public boolean checkBeyond(Checkpoint end) {
        boolean any = false;
        for (Cursor<Long, byte[]> cursor = blocks.cursor(end.nextOffset()); cursor.hasNext(); ) {
            Long key = cursor.next();
            if (cursor.getValue().length > PLACEHOLDER.length) {
                Checksums.open(key, cursor.getValue());
                any = true;
            }
        }
        return any;
    }

    /** Drops the part of a transaction that was never published. */
    public void dropBeyond(Checkpoint end) {
        for (Long key = blocks.lastKey(); key != null && key >= end.nextOffset(); key = blocks.lastKey()) {
            blocks.remove(key);
            if (store.getUnsavedMemory() > 1 << 20) {
                flush();
            }
        }
        for (Long id = storedSchemas.lastKey(); id != null && id >= end.nextSchemaId(); id = storedSchemas.lastKey()) {
            storedSchemas.remove(id);
            schemas.remove(id.intValue());
        }
    }

    /**
     * Writes out what was put, without moving the visible end. It syncs too: a power cut may otherwise keep a later
     * write and lose an earlier one that the later refers to.
     */
    public void flush() {
        MvStoreMemory.commit(store);
        sync();
    }

    /** Needs no room on the disk. */
    public void sync() {
        store.sync();
    }

    /** Makes what was put durable, together with the new visible end. */
    public void commit(Checkpoint checkpoint) {
        header.put(STATE_KEYS, Checksums.seal(STATE_KEYS, new ByteWriter(10).putVarLong(state.size())));
        header.put(
                CHECKPOINT,
                Checksums.seal(
                        CHECKPOINT,
                        new ByteWriter().put(StorageErrors.FORMAT_VERSION).put(checkpoint.encode())));
        flush();
    }

    long sizeBytes() {
        return store.getFileStore().size();
    }

    boolean isClosed() {
        return store.isClosed();
    }

    /** Closes without writing: all that counts is synced already, and MVStore's orderly close would commit the rest. */
    void close() {
        store.closeImmediately();
    }

    private ByteReader headerValue(String key) {
        return Checksums.open(key, requireNonNull(header.get(key), "it has no " + key));
    }

    private <K> MVMap<K, byte[]> map(String name, DataType<K> keyType) {
        return store.openMap(
                name, new MVMap.Builder<K, byte[]>().keyType(keyType).valueType(ByteArrayDataType.INSTANCE));
    }

    private static byte[] unseal(Object key, byte[] stored) {
        ByteReader contents = Checksums.open(key, stored);
        return contents.bytes(contents.remaining());
    }
}
