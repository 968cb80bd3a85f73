package dev.cistern.api.rows;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.TableId;
import java.util.Collection;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Applies the transactions of one connection attempt to the kept rows. Use it under the log writer's lock. */
@ProviderType
public interface RowWriter extends RowLookup, AutoCloseable {
    /** Whether the {@code read} records and the markers of a table's read enter the log. */
    enum Reads {
        LOGGED,
        /** They only fill the kept rows. The differences that they show enter the log as derived changes. */
        SILENT
    }

    /** Returns false while no table is kept, in which case {@link #apply} may be skipped. */
    boolean isActive();

    /**
     * Applies one transaction while the log drains it. Passes its records on with whole images, together with the
     * changes that were derived from them.
     */
    void apply(ChangeSource changes, Reads reads, ChangeSink log);

    /** Discards the tables that the rules no longer allow. Call it whenever the rules have changed, and after a repair: a table stays until it is repaired, because consumers still need the differences. */
    void applyRules();

    /** Returns whether the source's tables were listed since the last gap, and under these {@link KeepRules#settings}. */
    boolean isListed();

    /** Records that every table of the source has been {@linkplain #register registered}. */
    void markListed();

    /** Starts to keep those of the source's tables that the rules select. */
    void register(Collection<TableId> tables);

    /** Discards a table's rows, so that it must be read again. */
    void discard(TableId table);

    /** Stops keeping a table that the source no longer has. */
    void forget(TableId table);

    /** Returns the incomplete tables, including those that the log does not capture. */
    List<KeptTable> incompleteTables();

    /** Marks a table as incomplete, with the transaction that is being applied. */
    void markIncomplete(TableId table, Unlogged changes);

    /** Returns whether the log has a gap for a table since the table was last complete. */
    boolean hasGap(TableId table);

    /** Returns the tables whose rows were lost while consumers were waiting for their differences. */
    List<TableId> lostRepairs();

    /**
     * Does the slow part of a checkpoint, and returns true, if one is due. Call it without the log writer's lock.
     *
     * @throws CisternException if the rows have been found damaged, so that a new writer must replace them
     */
    boolean prepareCheckpoint();

    /** Makes the rows durable. The log and its state must have been synced since the last change. */
    void checkpoint();

    @Override
    void close();
}
