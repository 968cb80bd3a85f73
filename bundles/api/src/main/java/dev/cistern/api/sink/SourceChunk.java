package dev.cistern.api.sink;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A range of a source table's rows, in the source's order of keys, as they are at one offset of the log. A table
 * without a key is a single chunk. A key is a row that has only the key's cells.
 */
@ProviderType
public interface SourceChunk {
    TableSchema schema();

    /** Returns the key after which the range starts; empty for the first chunk. */
    Optional<Row> startsAfter();

    /** Returns the key with which the range ends; empty for the last chunk. */
    Optional<Row> endsWith();

    /** Returns the keys that were inserted or deleted during the read. The chunk says nothing about their rows. */
    List<Row> omittedKeys();

    /** Returns a number of rows that {@link #forEachRow} does not exceed. */
    int maxRows();

    /** Passes on each row as a {@code read} record, which is valid only during the call. */
    void forEachRow(Consumer<LogRecord> action);
}
