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
    /** For reads that consumers do not get. */
    DeliveredRowSearch NONE = table -> Optional.empty();

    /** Searches a log, except for the tables whose deletes come from the kept rows. */
    static DeliveredRowSearch of(ChangeLog log, Predicate<TableId> isKeptWhole) {
        return table -> isKeptWhole.test(table.id())
                ? Optional.empty()
                : Optional.of(new DeliveredRows(log, table, SnapshotMemory.concurrentChangesBytes()));
    }

    /** It can take long, so call it without the writer's lock. */
    Optional<DeliveredRows> find(TableDefinition table);
}
