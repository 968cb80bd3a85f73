package dev.cistern.api.snapshot;

import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Reads one table in short statements. If its definition changes, either the reader stores a {@code ddl} record, or the next
 * read fails.
 */
@ConsumerType
public interface TableScan {
    /** After the projection. */
    TableDefinition definition();

    /** All else that a place depends on, such as the key's collations. When it changes, a copy begins again. */
    String ordering();

    /**
     * A wait for the changes of this table that a read might not see, although the reader has passed their place by now or
     * will never get them. Asked at intervals, it names what it still waits for, and is empty at the end.
     */
    Supplier<Optional<String>> barrier();

    /**
     * Reads rows in the key's order. Of a table without a key it reads all, in one consistent read.
     *
     * @param place what an earlier call returned, maybe before a restart; empty for the table's start
     * @return the place after the last row
     */
    byte[] readAfter(byte[] place, int limit, RowSink rows);

    /** Reads the rows that have these keys. A key has a cell per column of the key, in the key's order. */
    void readByKey(List<Row> keys, RowSink rows);
}
