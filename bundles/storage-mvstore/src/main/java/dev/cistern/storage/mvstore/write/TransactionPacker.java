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

/** Puts a transaction's changes between a {@code begin} and a {@code commit}, and cuts them into blocks. */
final class TransactionPacker implements ChangeSink {
    private static final ByteReader NO_CONTEXT = new ByteReader();

    private final SchemaRegistry schemas;
    private final Consumer<Block> fullBlocks;
    private final BlockBuilder builder = new BlockBuilder();
    private final RecordWriter beginWriter = new RecordWriter();
    private final RecordWriter commitWriter = new RecordWriter();

    private long nextOffset;
    private long latestTimeMicros;
    private @Nullable TransactionInfo notBegun;
    private int lastSchemaId;

    TransactionPacker(Checkpoint start, SchemaRegistry schemas, Consumer<Block> fullBlocks) {
        this.schemas = schemas;
        this.fullBlocks = fullBlocks;
        nextOffset = start.nextOffset();
        latestTimeMicros = start.latestTimeMicros();
    }

    /** Passes on the blocks that fill up, and returns the rest: empty if the transaction has no changes. */
    BlockBuilder pack(Commit commit) {
        notBegun = commit.transaction();
        commit.changes().drainTo(this);
        if (notBegun != null) {
            return nothing();
        }
        add(commitWriter.start(Op.COMMIT).field(Field.POSITION, commit.end()).encoded());
        return builder;
    }

    long nextOffset() {
        return nextOffset;
    }

    BlockBuilder nothing() {
        startBlock(NO_CONTEXT);
        return builder;
    }

    @Override
    public void accept(byte[] data, int offset, int length) {
        if (notBegun != null) {
            latestTimeMicros = Math.max(latestTimeMicros, notBegun.timeMicros());
            startBlock(NO_CONTEXT);
            add(notBegun.encode(beginWriter));
            notBegun = null;
        }
        int schemaId = RecordWriter.schemaIdOf(data, offset, length);
        if (schemaId != lastSchemaId && schemaId != 0) {
            builder.use(schemas.get(schemaId));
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
        builder.add(record.array(), 0, record.size());
        nextOffset++;
    }
}
