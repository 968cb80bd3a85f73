package dev.cistern.api.snapshot;

import dev.cistern.api.model.CellWriter;
import org.osgi.annotation.versioning.ProviderType;

/** Takes the rows of one read. */
@ProviderType
public interface RowSink {
    /** Starts a row. Write a cell per column of the scan's definition, just as the log's row would have it. */
    CellWriter nextRow();

    /** Whether the read must end here, although there may be more rows. */
    boolean isFull();
}
