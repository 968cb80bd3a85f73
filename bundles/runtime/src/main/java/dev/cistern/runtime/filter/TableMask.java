package dev.cistern.runtime.filter;

import dev.cistern.api.model.CellMask;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * The mask of one table. Thread-safe.
 *
 * @param plain the definition with the source's types
 * @param stored the same columns, as the log holds them
 * @param logged the log's schema, which the log may forget once nothing refers to it; null for a scan
 */
record TableMask(
        TableDefinition plain,
        TableDefinition stored,
        KeyedHash hash,
        @Nullable TableSchema logged) implements CellMask {
    /** Returns the schema that a reader writes with, given the log's schema of the stored definition. */
    TableSchema schemaFor(TableSchema inLog) {
        return new TableSchema(inLog.id(), plain, new TableMask(plain, stored, hash, inLog));
    }

    @Override
    public int columnCount() {
        return plain.columns().size();
    }

    @Override
    public boolean covers(int column) {
        return stored.columns().get(column).isMasked();
    }

    @Override
    public byte[] replacement(int column, Row value) {
        return hash.of(plain.columns().get(column).type(), value);
    }
}
