package dev.cistern.api.snapshot;

import dev.cistern.api.model.CellWriter;
import java.util.function.Supplier;
import org.osgi.annotation.versioning.ProviderType;

/** Receives the rows of one {@link TableScan} read. Use it only during that read, on the calling thread. */
@ProviderType
public interface RowSink {
    /** Starts a row. Write one cell per column of the scan's definition, encoded exactly as for a captured change. */
    CellWriter nextRow();

    /**
     * Ends a row, and offers the scan position after it. Calling this is optional. It lets
     * the runtime store one read as several chunks, and so make fewer and larger reads from a distant source.
     */
    default void endRow(Supplier<byte[]> scanPosition) {}

    /** Returns whether the read must stop after the current row, even though more rows may follow. */
    boolean isFull();
}
