package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.search.DeliveredRows;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the rows that the snapshot of a table without a key must delete first, since its reads cannot replace them. */
@FunctionalInterface
public interface DeliveredRowSearch {
    /** Finds nothing, for the silent reads that only fill the kept rows. */
    DeliveredRowSearch NONE = table -> Optional.empty();

    /** Searches a log, except for the tables whose deletes come from the kept rows. */
    static DeliveredRowSearch of(ChangeLog log, Predicate<TableId> isKeptWhole) {
        return table -> isKeptWhole.test(table.id())
                ? Optional.empty()
                : Optional.of(new DeliveredRows(log, table, SnapshotMemory.concurrentChangesBytes()));
    }

    /** The search can take long, so call this method without the writer's lock. */
    Optional<DeliveredRows> find(TableDefinition table);
}
