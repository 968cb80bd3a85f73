package dev.cistern.api.snapshot;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A connection for reading the tables of a source whose log a reader is following. One thread uses it, beside the reader's
 * own. It connects when it is first used. A failure of kind {@code TRANSIENT} is tried again on a new one.
 */
@ConsumerType
public interface TableReader extends AutoCloseable {
    /** The tables whose changes could be captured, whatever the filter says. */
    List<ListedTable> tables();

    /**
     * Prepares to read a table as it is defined now; empty if there is none of this name.
     *
     * @param projection leaves out the columns that must not be read
     */
    Optional<TableScan> scan(TableId table, UnaryOperator<TableDefinition> projection);

    /** What every read from now on sees. */
    View view();

    /** Becomes true once the reader has passed on every transaction that a read so far can have seen. Asking is cheap. */
    BooleanSupplier horizon();

    /** Ends any wait. Another thread may call it. */
    @Override
    void close();
}
