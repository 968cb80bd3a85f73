package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a row decoder for each captured table. Every row message describes its own columns, so no schema history is
 * needed: a decoder is rebuilt whenever the description changes. Not thread-safe.
 */
public final class RowDecoderCache {
    private static final List<MessagePart> DESCRIPTION = List.of(
            MessagePart.NAMES,
            MessagePart.TYPES,
            MessagePart.CHARSETS,
            MessagePart.KEY_TEXT,
            MessagePart.PRIMARY_KEY,
            MessagePart.NOT_NULL,
            MessagePart.SIGNED,
            MessagePart.LENGTHS,
            MessagePart.PRECISIONS,
            MessagePart.SCALES);

    private record CachedDecoder(ByteBuffer description, OceanBaseRowDecoder decoder) {}

    private final Predicate<TableId> included;
    private final Function<TableDefinition, TableSchema> schemas;
    private final Map<TableId, CachedDecoder> byTable = new HashMap<>();
    private final ByteWriter description = new ByteWriter();

    public RowDecoderCache(Predicate<TableId> included, Function<TableDefinition, TableSchema> schemas) {
        this.included = included;
        this.schemas = schemas;
    }

    /** Returns the decoder for a row message, or null if its table is not captured. */
    public @Nullable OceanBaseRowDecoder of(LogMessage row) {
        TableId table = TableId.of(row.database(), row.text(MessagePart.TABLE));
        if (table.database().isEmpty() || table.table().isEmpty()) {
            throw LogMessage.malformed("A row names no table");
        }
        if (!included.test(table)) {
            return null;
        }
        description.clear();
        DESCRIPTION.forEach(part -> row.copy(part, description));
        CachedDecoder cached = byTable.get(table);
        if (cached == null
                || !cached.description().equals(ByteBuffer.wrap(description.array(), 0, description.size()))) {
            cached = new CachedDecoder(
                    ByteBuffer.wrap(description.toByteArray()), new OceanBaseRowDecoder(table, row, schemas));
            byTable.put(table, cached);
        }
        return cached.decoder();
    }

    void clear() {
        byTable.clear();
    }
}
