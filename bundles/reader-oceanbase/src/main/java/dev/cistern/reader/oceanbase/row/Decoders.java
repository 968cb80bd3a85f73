package dev.cistern.reader.oceanbase.row;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.reader.oceanbase.message.Message;
import dev.cistern.reader.oceanbase.message.Part;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the decoder of a row from its message's header, and leaves a table that is not captured unread. */
public final class Decoders {
    private static final List<Part> DESCRIPTION = List.of(
            Part.NAMES,
            Part.TYPES,
            Part.CHARSETS,
            Part.KEY_TEXT,
            Part.PRIMARY_KEY,
            Part.NOT_NULL,
            Part.SIGNED,
            Part.LENGTHS,
            Part.PRECISIONS,
            Part.SCALES);

    private record Known(ByteWriter description, RowDecoder decoder) {}

    private final Predicate<TableId> included;
    private final Function<TableDefinition, TableSchema> schemas;
    private final Map<TableId, Known> known = new HashMap<>();
    private final ByteWriter description = new ByteWriter();

    public Decoders(Predicate<TableId> included, Function<TableDefinition, TableSchema> schemas) {
        this.included = included;
        this.schemas = schemas;
    }

    /** Null if the table is not captured. Each row describes its columns, so there is no history to keep. */
    public @Nullable RowDecoder of(Message row) {
        TableId table = TableId.of(row.database(), row.text(Part.TABLE));
        if (table.database().isEmpty() || table.table().isEmpty()) {
            throw Message.malformed("A row names no table");
        }
        if (!included.test(table)) {
            return null;
        }
        description.clear();
        DESCRIPTION.forEach(part -> row.copy(part, description));
        Known last = known.get(table);
        if (last == null
                || !Arrays.equals(
                        last.description().array(),
                        0,
                        last.description().size(),
                        description.array(),
                        0,
                        description.size())) {
            last = new Known(new ByteWriter(description.size()).put(description), new RowDecoder(table, row, schemas));
            known.put(table, last);
        }
        return last.decoder();
    }

    void clear() {
        known.clear();
    }
}
