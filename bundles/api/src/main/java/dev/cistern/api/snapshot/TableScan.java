package dev.cistern.api.snapshot;

import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Reads one table in chunks, each with a short statement. If the table's definition changes, either the reader must
 * store a {@code ddl} record or the next read must fail. Only the snapshot thread uses it.
 */
@ConsumerType
public interface TableScan {
    /** Returns the table's definition after the projection. */
    TableDefinition definition();

    /**
     * Describes everything besides the definition on which a scan position depends, such as the key's collations. If
     * the description changes, the runtime restarts the table's snapshot.
     */
    String ordering();

    /**
     * Starts a wait for those changes to this table that a read might not see yet, although the reader has already
     * passed them in the log or will never receive them. The runtime polls the result before it reads.
     *
     * @return a supplier of a description of what is still awaited, which is empty once reads may begin
     */
    Supplier<Optional<String>> barrier();

    /**
     * Reads up to {@code limit} rows in key order. A table without a key is read whole, in one consistent read.
     *
     * @param scanPosition a scan position that an earlier call returned, possibly before a restart; empty for the start
     *     of the table
     * @return the scan position after the last row that was read
     */
    byte[] readAfter(byte[] scanPosition, int limit, RowSink rows);

    /** Reads the rows that have the given keys. Each key has one cell per key column, in key order. */
    void readByKey(List<Row> keys, RowSink rows);
}
