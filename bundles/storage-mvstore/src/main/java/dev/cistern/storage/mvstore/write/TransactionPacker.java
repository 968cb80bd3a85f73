package dev.cistern.storage.mvstore.write;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.BlockBuilder;
import dev.cistern.storage.mvstore.segment.Checkpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a transaction's changes in a {@code begin} and a {@code commit} record, and splits them into blocks. Only the
 * appending thread uses it.
 */
final class TransactionPacker implements ChangeSink {
    private static final ByteReader NO_CONTEXT = new ByteReader();

    private final SchemaRegistry schemas;
    private final Consumer<Block> fullBlocks;
    private final BlockBuilder builder = new BlockBuilder();
    private final RecordWriter beginWriter = new RecordWriter();
    private final RecordWriter commitWriter = new RecordWriter();

    private long nextOffset;
    private long latestTimeMicros;
    /** The transaction whose {@code begin} is deferred until its first change, so that an empty one stores nothing. */
    private @Nullable TransactionInfo pendingBegin;

    private int lastSchemaId;

    TransactionPacker(Checkpoint start, SchemaRegistry schemas, Consumer<Block> fullBlocks) {
        this.schemas = schemas;
        this.fullBlocks = fullBlocks;
        nextOffset = start.nextOffset();
        latestTimeMicros = start.latestTimeMicros();
    }

    /** Emits each block that fills up, and returns the remaining records, or none if the transaction has no changes. */
    BlockBuilder pack(Commit commit) {
        pendingBegin = commit.transaction();
        commit.changes().drainTo(this);
        if (pendingBegin != null) {
            return emptyBlock();
        }
        add(commitWriter.start(Op.COMMIT).field(Field.POSITION, commit.end()).encoded());
        return builder;
    }

    long nextOffset() {
        return nextOffset;
    }

    BlockBuilder emptyBlock() {
        startBlock(NO_CONTEXT);
        return builder;
    }

    @Override
    public void accept(byte[] data, int offset, int length) {
        if (pendingBegin != null) {
            latestTimeMicros = Math.max(latestTimeMicros, pendingBegin.timeMicros());
            startBlock(NO_CONTEXT);
            add(pendingBegin.encode(beginWriter));
            pendingBegin = null;
        }
        int schemaId = RecordWriter.schemaIdOf(data, offset, length);
        if (schemaId != lastSchemaId && schemaId != 0) {
            builder.addSchema(schemas.get(schemaId));
            lastSchemaId = schemaId;
        }
        builder.add(data, offset, length);
        nextOffset++;
        if (builder.isFull()) {
            fullBlocks.accept(builder.build());
            ByteWriter begin = beginWriter.encoded();
            startBlock(new ByteReader(begin.array(), 0, begin.size()));
        }
    }

    private void startBlock(ByteReader context) {
        builder.start(nextOffset, latestTimeMicros, context);
        lastSchemaId = 0;
    }

    private void add(ByteWriter record) {
        builder.add(record);
        nextOffset++;
    }
}
