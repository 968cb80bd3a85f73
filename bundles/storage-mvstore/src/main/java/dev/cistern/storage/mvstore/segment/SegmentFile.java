package dev.cistern.storage.mvstore.segment;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.io.Checksums;
import dev.cistern.storage.mvstore.io.MvStoreMemory;
import java.nio.file.AccessMode;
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
 * One open MVStore file, which holds blocks, the schemas that they use, the log's state and a checkpoint. Every value
 * has a checksum. One thread writes while any number of threads read. Failures are raw runtime exceptions, which
 * {@link Segment} translates.
 */
public final class SegmentFile implements AutoCloseable {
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
        storedSchemas.forEach((id, stored) -> {
            TableDefinition table = SharedDefinitions.intern(TableDefinition.decode(verifiedContents(id, stored)));
            schemas.put(id.intValue(), new TableSchema(id.intValue(), table));
        });
    }

    /** Opens a file. With write access, a missing file is created. */
    static SegmentFile open(String name, AccessMode access) {
        MVStore.Builder builder = new MVStore.Builder()
                .fileName(name)
                .keysPerPage(16)
                // A commit rewrites each page that it touches, including the earlier blocks on that page, so pages are
                // kept small.
                .pageSplitSize(PAGE_BYTES)
                // Without both settings, MVStore commits by itself in the middle of a batch.
                .autoCommitDisabled()
                .autoCommitBufferSize(0);
        MVStore store = MvStoreMemory.open(access == AccessMode.WRITE ? builder : builder.readOnly());
        try {
            // If space is reused, a crash between writing a chunk and the file header can lose synced commits.
            store.setReuseSpace(false);
            return new SegmentFile(store);
        } catch (RuntimeException e) {
            store.closeImmediately();
            throw e;
        }
    }

    /**
     * Loads the last block that starts at or before an offset. The returned supplier verifies and decodes the block,
     * and works even after the file is closed.
     */
    Supplier<Block> blockFrom(long offset) {
        return MvStoreMemory.read(() -> {
            // A cursor finds the key and its value with one read of the page.
            Cursor<Long, byte[]> backwards = blocks.cursor(offset, null, true);
            Long key = backwards.hasNext() ? backwards.next() : null;
            byte[] stored = key == null ? null : backwards.getValue();
            if (key == null || stored == null || stored.length == PLACEHOLDER.length) {
                throw new IllegalStateException("the records are missing");
            }
            return () -> StoredBlock.decode(key, stored, schemas);
        });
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

    Optional<byte[]> stateValue(String key) {
        return Optional.ofNullable(state.get(key)).map(stored -> verifiedContents(key, stored));
    }

    public Map<String, byte[]> state() {
        Map<String, byte[]> values = new HashMap<>();
        state.forEach((key, stored) -> values.put(key, verifiedContents(key, stored)));
        // If the map's name is corrupt, MVStore opens a new empty map, which no value's checksum would reveal.
        if (values.size() != headerValue(STATE_KEYS).varInt()) {
            throw new IllegalStateException("part of the reader's state is missing");
        }
        return values;
    }

    SortedMap<String, byte[]> state(String prefix) {
        SortedMap<String, byte[]> values = new TreeMap<>();
        Cursor<String, byte[]> cursor = state.cursor(prefix);
        while (cursor.hasNext() && cursor.next().startsWith(prefix)) {
            values.put(cursor.getKey(), verifiedContents(cursor.getKey(), cursor.getValue()));
        }
        return values;
    }

    Checkpoint checkpoint(Path path) {
        return Checkpoint.decode(path, headerValue(CHECKPOINT));
    }

    public void put(StoredBlock stored) {
        Block block = stored.block();
        block.schemas().values().forEach(this::put);
        blocks.put(block.firstOffset(), stored.bytes());
        // The placeholder starts a new page for the next block. Without it, the next commit would write this block
        // again.
        blocks.put(block.nextOffset(), PLACEHOLDER);
    }

    public void put(TableSchema schema) {
        if (!schemas.containsKey(schema.id())) {
            // Keep a copy, because SchemaRegistry can evict a schema only when its own instance is unreferenced.
            schemas.put(schema.id(), new TableSchema(schema.id(), schema.definition()));
            storedSchemas.put(
                    (long) schema.id(),
                    Checksums.append(schema.id(), schema.definition().encode()));
        }
    }

    public void putState(String key, byte @Nullable [] value) {
        if (value == null) {
            state.remove(key);
        } else {
            state.put(key, Checksums.append(key, value));
        }
    }

    /**
     * Verifies the blocks beyond a checkpoint, which belong to an unfinished transaction. Returns whether any exist.
     */
    public boolean verifyBlocksAfter(Checkpoint end) {
        boolean any = false;
        for (Cursor<Long, byte[]> cursor = blocks.cursor(end.nextOffset()); cursor.hasNext(); ) {
            Long key = cursor.next();
            if (cursor.getValue().length > PLACEHOLDER.length) {
                Checksums.verify(key, cursor.getValue());
                any = true;
            }
        }
        return any;
    }

    /** Removes the blocks and schemas beyond a checkpoint, which belong to an unfinished transaction. */
    public void truncateTo(Checkpoint end) {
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
     * Writes and syncs the pending changes without moving the visible end. Without the sync, a power cut could keep a
     * later write and lose an earlier write that it refers to.
     */
    public void flush() {
        MvStoreMemory.commit(store);
        sync();
    }

    /** Syncs what has already been written, which works even on a full disk. */
    public void sync() {
        store.sync();
    }

    /** Makes the pending changes durable, atomically with the checkpoint that makes them visible. */
    public void commit(Checkpoint checkpoint) {
        header.put(STATE_KEYS, Checksums.append(STATE_KEYS, new ByteWriter(10).putVarLong(state.size())));
        header.put(CHECKPOINT, Checksums.append(CHECKPOINT, checkpoint.encode()));
        flush();
    }

    long sizeBytes() {
        return store.getFileStore().size();
    }

    boolean isClosed() {
        return store.isClosed();
    }

    /** Closes without writing. Everything committed is synced, and MVStore's normal close would commit the rest. */
    @Override
    public void close() {
        store.closeImmediately();
    }

    private ByteReader headerValue(String key) {
        return Checksums.verify(key, requireNonNull(header.get(key), "it has no " + key));
    }

    private <K> MVMap<K, byte[]> map(String name, DataType<K> keyType) {
        return store.openMap(
                name, new MVMap.Builder<K, byte[]>().keyType(keyType).valueType(ByteArrayDataType.INSTANCE));
    }

    private static byte[] verifiedContents(Object key, byte[] stored) {
        ByteReader contents = Checksums.verify(key, stored);
        return contents.bytes(contents.remaining());
    }
}
