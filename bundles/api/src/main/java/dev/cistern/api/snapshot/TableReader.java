package dev.cistern.api.snapshot;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A connection for reading the tables of a source while a reader follows that source's log. It connects on first use.
 * One thread uses it at a time, concurrently with the capture thread. After a failure, the runtime closes it and opens
 * another; a failure of kind {@code TRANSIENT} is retried without limit.
 */
@ConsumerType
public interface TableReader extends AutoCloseable {
    /** Lists every table whose changes could be captured, regardless of the filter. */
    List<ListedTable> tables();

    /**
     * Prepares to read a table with its current definition; empty if no table has this name.
     *
     * @param projection removes the columns that must not be read
     */
    Optional<TableScan> scan(TableId table, UnaryOperator<TableDefinition> projection);

    /** Returns the transactions that are visible now, and that every later read will therefore see. */
    View view();

    /**
     * Returns a condition that becomes true once the reader has committed every transaction that the reads so far may
     * have seen. The runtime polls the condition, so evaluating it must be cheap.
     */
    BooleanSupplier horizon();

    /** Disconnects, and ends any blocked call. Any thread may call it, more than once. */
    @Override
    void close();
}
