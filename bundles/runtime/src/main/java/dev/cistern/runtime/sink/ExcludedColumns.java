package dev.cistern.runtime.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.runtime.config.NameSuggestions;
import dev.cistern.runtime.config.SinkFiles;
import dev.cistern.runtime.filter.HiddenColumns;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Follows the columns of a sink's {@code exclude.columns} through the log's renames. What it learns is stored before the
 * record is delivered, and names are only ever added, so a record that is read again hides no less. Only the sink's thread uses it.
 */
final class ExcludedColumns {
    private static final int FORMAT_VERSION = 1;

    private final SinkFiles files;
    private final ChangeLog log;
    private final ReaderState histories = new InMemoryReaderState();
    private final HiddenColumns hidden;
    private final Set<FilterPattern> unmatched;
    private byte[] stored;

    ExcludedColumns(List<FilterPattern> patterns, SinkFiles files, ChangeLog log, SinkProgress progress) {
        this.files = files;
        this.log = log;
        stored = files.readColumnHistory().orElse(new byte[] {FORMAT_VERSION});
        for (ByteReader in = new ByteReader(stored, 1, stored.length - 1); in.hasRemaining(); ) {
            histories.put(in.string(), in.sized());
        }
        hidden = new HiddenColumns(FilterRules.EXCLUDE_COLUMNS.key(), patterns, histories, progress::warn);
        hidden.forgetUnhidden();
        unmatched = new HashSet<>(patterns);
    }

    /** Follows a {@code ddl} record, even if the sink does not deliver its table. */
    void follow(TableDefinition table, Fields ddl) {
        table.id().beforeRename(ddl).ifPresent(previous -> hidden.tableDerived(previous, table.id()));
        hidden.columnsAltered(table.id(), ColumnChanges.of(ddl));
        hidden.columnsObserved(table.id(), HiddenColumns.namesOf(table));
        if (ddl.number(Field.DROPPED).isPresent()) {
            hidden.tableDropped(table.id());
        }
        save();
    }

    /** Returns a definition without its excluded columns. */
    TableDefinition project(TableDefinition table) {
        hidden.columnsObserved(table.id(), HiddenColumns.namesOf(table));
        save();
        TableDefinition visible = hidden.project(table);
        if (visible.columns().size() < table.columns().size()) {
            unmatched.removeIf(pattern -> pattern.matchesTable(table.id())
                    && HiddenColumns.namesOf(table).stream().anyMatch(pattern::matchesLastPart));
        }
        unmatched.forEach(pattern -> refuseIfMistyped(pattern, visible));
        return visible;
    }

    /** A sink does not know all of the source's columns, so only a pattern that nearly names a delivered one counts as a mistake. */
    private void refuseIfMistyped(FilterPattern pattern, TableDefinition visible) {
        for (String column : HiddenColumns.namesOf(visible)) {
            String name = visible.id() + "." + column;
            if (!pattern.text().contains("*")
                    && NameSuggestions.isNear(pattern.text(), name)
                    && (pattern.matchesTable(visible.id())
                            ? !hasMatchedBefore(pattern, visible.id())
                            : log.keyDefinitions(pattern::matchesTable).isEmpty())) {
                throw CisternException.fatal(
                        "The pattern " + pattern.text()
                                + " in exclude.columns matches no column, so it would hide nothing",
                        "Did you mean " + name + "? If the column comes later, end the pattern with *");
            }
        }
    }

    private boolean hasMatchedBefore(FilterPattern pattern, TableId table) {
        return hidden.previousColumnNames(table).anyMatch(pattern::matchesLastPart);
    }

    private void save() {
        ByteWriter out = new ByteWriter().put(FORMAT_VERSION);
        new TreeSet<>(histories.keys())
                .forEach(key -> out.putString(key).putSized(histories.get(key).orElseThrow()));
        if (!Arrays.equals(out.toByteArray(), stored)) {
            files.writeColumnHistory(out.toByteArray());
            stored = out.toByteArray();
        }
    }
}
