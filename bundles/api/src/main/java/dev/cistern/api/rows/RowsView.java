package dev.cistern.api.rows;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** The kept rows as of one offset between two transactions. Later changes do not show in it. Not thread-safe. */
@ProviderType
public interface RowsView extends AutoCloseable {
    /** Returns the offset of the first record that the rows do not reflect. */
    long nextOffset();

    /** Returns whether the source's tables have been listed. Until then, {@link #tables} may lack some. */
    boolean isListed();

    /** Returns the kept tables that the log captures, sorted by name. */
    List<KeptTable> tables();

    /**
     * Returns a supplier of the records that a snapshot of the given tables would store. It returns null after the last
     * one. Each record is valid until the next, and has the offset before {@link #nextOffset}.
     */
    Supplier<@Nullable LogRecord> records(List<TableId> tables);

    /** Like {@link #records(List)}, for the row of one table that has exactly the key of the given row. */
    Supplier<@Nullable LogRecord> records(TableId table, Row withKey);

    /** Returns the columns and the key of one of the {@link #tables}. */
    TableDefinition definitionOf(TableId table);

    @Override
    void close();
}
