package dev.cistern.runtime.filter;

import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ColumnLineage;
import java.util.List;

/** Reports a reader's DDL to each setting that follows columns through renames. */
record CombinedLineage(List<ColumnLineage> all) implements ColumnLineage {
    @Override
    public boolean isTracked(TableId table) {
        return all.stream().anyMatch(lineage -> lineage.isTracked(table));
    }

    @Override
    public void tableDerived(TableId original, TableId table) {
        all.forEach(lineage -> lineage.tableDerived(original, table));
    }

    @Override
    public void columnsAltered(TableId table, ColumnChanges changes) {
        all.forEach(lineage -> lineage.columnsAltered(table, changes));
    }

    @Override
    public void tableDropped(TableId table) {
        all.forEach(lineage -> lineage.tableDropped(table));
    }

    @Override
    public void columnsObserved(TableId table, List<String> columns) {
        all.forEach(lineage -> lineage.columnsObserved(table, columns));
    }
}
