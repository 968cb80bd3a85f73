package dev.cistern.api.rows;

import dev.cistern.api.model.TableId;
import dev.cistern.api.storage.LogWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.osgi.annotation.versioning.ProviderType;

/** The kept rows of one open log. The log is their write-ahead log, so they catch up from it after a crash. Thread-safe. */
@ProviderType
public interface KeptRows extends AutoCloseable {
    /**
     * Brings the rows to the end of the log, and opens their writer. Call it before anything is appended with {@code
     * log}. Any previous writer must have been closed.
     */
    RowWriter openWriter(KeepRules rules, LogWriter log);

    /** Returns the rows as they are now, between two transactions, once those transactions are durable. */
    RowsView openView() throws InterruptedException;

    /** Returns the kept tables that the log captures, sorted by name. */
    List<KeptTable> tables();

    /** Returns the size of the rows' files. */
    long sizeBytes();

    /**
     * Reads the rows' files back, and checks them.
     *
     * @throws CisternException if they are damaged, in which case they are discarded and filled again
     */
    void verify();

    /**
     * Copies the last checkpoint. Back the log up afterwards, since the rows catch up from it.
     *
     * @param previous an earlier copy, whose files are shared where they still apply; it need not exist
     * @return the number of bytes that were written
     */
    long backUp(Path target, Path previous);

    /** Catches up with a log that another member writes, and writes a checkpoint if one is due. */
    void follow();

    /** Returns the captured tables that would be complete in a replica that installed an {@link #export} now. */
    Set<TableId> exportableTables();

    /** Links the last checkpoint's files into an empty folder. */
    void export(Path target);

    /** Replaces the rows by another member's {@link #export}, whose files it takes. The log must have caught up with that member's since. */
    void install(Path exported);

    /** Marks every table as incomplete, because the log has lost records or now captures other columns. */
    void invalidate();

    /** Writes a checkpoint and closes the files. Open views fail when they next read. */
    @Override
    void close();
}
