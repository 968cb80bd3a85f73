package dev.cistern.storage.mvstore.replication;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.storage.mvstore.segment.SharedDefinitions;
import dev.cistern.storage.mvstore.segment.StoredBlock;
import dev.cistern.storage.mvstore.write.CommitBatch;
import dev.cistern.storage.mvstore.write.QueuedBlock;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Encodes a commit for the other members. Blocks travel in their stored form, so only the leader compresses them.
 *
 * <pre>
 * batch    = count:varint schema*  count:varint block*  [progress]
 * schema   = id:varint  length:varint definition
 * block    = firstOffset:varint  length:varint stored
 * progress = length:varint position  length:varint positionText  (length:varint key  present:byte  [length:varint value])*
 * </pre>
 *
 * Not thread-safe.
 */
final class BatchCodec {
    private static final int MAX_CACHED_SCHEMAS = 1000;

    /** Room for what a usual batch has besides its blocks, so that the buffer need not grow. */
    private static final int SPARE_BYTES = 4 << 10;

    /** A larger batch is part of a backlog, and would leave the cache of recent blocks before consumers reach it. */
    private static final int MAX_DECOMPRESSED_BYTES = 400 << 10;

    private final StoredBlock.Encoder encoder = new StoredBlock.Encoder();

    /** Each batch repeats its schemas, and converting them would cost more than a small transaction does. */
    private final Map<TableDefinition, byte[]> encodedDefinitions = new HashMap<>();

    private final Map<ByteBuffer, TableDefinition> decodedDefinitions = new HashMap<>();

    /** Returns the whole change, which starts with its {@link ChangeKind}. */
    byte[] encode(CommitBatch batch, boolean compress) {
        List<StoredBlock> blocks = batch.blocks().stream()
                .map(queued -> queued.stored(encoder, compress))
                .toList();
        ByteWriter out = new ByteWriter(SPARE_BYTES
                        + blocks.stream().mapToInt(StoredBlock::sizeBytes).sum())
                .put(ChangeKind.BATCH.start());
        Map<Integer, TableSchema> schemas = new HashMap<>();
        batch.blocks().forEach(queued -> schemas.putAll(queued.block().schemas()));
        out.putVarLong(schemas.size());
        schemas.forEach((id, schema) ->
                out.putVarLong(id).putSized(cached(encodedDefinitions, schema.definition(), TableDefinition::encode)));
        out.putVarLong(batch.blocks().size());
        blocks.forEach(stored -> out.putVarLong(stored.block().firstOffset()).putSized(stored.bytes()));
        CommitBatch.Progress progress = batch.progress();
        if (progress != null) {
            out.putSized(progress.position().encode())
                    .putString(progress.position().text());
            progress.state().forEach((key, value) -> {
                out.putString(key).put(value.isPresent() ? 1 : 0);
                value.ifPresent(out::putSized);
            });
        }
        return out.toByteArray();
    }

    /** The state of the result's progress may be changed. */
    CommitBatch decode(ByteReader in) {
        boolean isBacklog = in.remaining() > MAX_DECOMPRESSED_BYTES;
        Map<Integer, TableSchema> schemas = new HashMap<>();
        for (int left = in.varInt(); left > 0; left--) {
            int id = in.varInt();
            TableDefinition table =
                    cached(decodedDefinitions, ByteBuffer.wrap(in.sized()), BatchCodec::decodeDefinition);
            schemas.put(id, new TableSchema(id, table));
        }
        List<QueuedBlock> blocks = new ArrayList<>();
        for (int left = in.varInt(); left > 0; left--) {
            StoredBlock stored = isBacklog
                    ? StoredBlock.withoutRecords(in.varLong(), in.sized(), schemas)
                    : StoredBlock.of(in.varLong(), in.sized(), schemas);
            blocks.add(new QueuedBlock(stored.block(), stored));
        }
        if (!in.hasRemaining()) {
            return new CommitBatch(blocks, null);
        }
        Position position = Position.of(in.sized(), in.string());
        Map<String, Optional<byte[]>> state = new HashMap<>();
        while (in.hasRemaining()) {
            state.put(in.string(), in.u8() == 0 ? Optional.empty() : Optional.of(in.sized()));
        }
        return new CommitBatch(blocks, new CommitBatch.Progress(position, state, 0));
    }

    @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
    private static TableDefinition decodeDefinition(ByteBuffer encoded) {
        return SharedDefinitions.intern(TableDefinition.decode(encoded.array()));
    }

    private static <K, V> V cached(Map<K, V> cache, K key, Function<K, V> convert) {
        if (cache.size() > MAX_CACHED_SCHEMAS) {
            cache.clear();
        }
        return cache.computeIfAbsent(key, convert);
    }
}
