package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableSchema;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Iterates over the records of one block. Reusable, and not thread-safe. */
public final class BlockReader {
    private final IntFunction<TableSchema> schemas = this::schema;
    private final LogRecord record = new LogRecord();
    private Map<Integer, TableSchema> blockSchemas = Map.of();
    private ByteReader records = new ByteReader();
    private @Nullable TableSchema lastSchema;
    private long nextOffset;

    /** Moves to an offset within a block. A hole has no records. */
    public BlockReader start(Block block, long offset) {
        blockSchemas = block.schemas();
        records = block.records();
        nextOffset = block.firstOffset();
        // Replay the records before the wanted offset, so that the view knows the current transaction.
        ByteReader context = block.context();
        if (context.hasRemaining()) {
            record.wrap(-1, context.array(), context.position(), context.remaining(), schemas);
        }
        while (nextOffset < offset && records.hasRemaining()) {
            next();
        }
        return this;
    }

    /** Returns the next record, which is valid until the next call; null at the end of the block. */
    public @Nullable LogRecord next() {
        if (!records.hasRemaining()) {
            return null;
        }
        int length = records.varInt();
        return record.wrap(nextOffset++, records.array(), records.skip(length), length, schemas);
    }

    /** Returns the size of the array that holds the block. */
    public int heldBytes() {
        return records.array().length;
    }

    private TableSchema schema(int id) {
        TableSchema schema = lastSchema != null && lastSchema.id() == id ? lastSchema : blockSchemas.get(id);
        if (schema == null) {
            throw CisternException.fatal(
                    "The log is damaged: schema " + id + " is missing near offset " + nextOffset,
                    "Restore the store's folder from a backup");
        }
        lastSchema = schema;
        return schema;
    }
}
