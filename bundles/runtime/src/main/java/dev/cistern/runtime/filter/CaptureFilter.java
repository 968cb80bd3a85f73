package dev.cistern.runtime.filter;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.ColumnLineage;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.settings.Settings;
import dev.cistern.runtime.config.StoreKeys;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parts of a store's filter for one connection attempt. They continue from the state that earlier attempts stored. */
public record CaptureFilter(
        CapturedTables tables,
        HiddenColumns hidden,
        MaskedColumns masked,
        List<PatternCheck> checks,
        SkippedTables skipped) {
    /**
     * Compiles the rules and the masks of a store's settings, and loads the filter's state.
     *
     * @param state returns the part of the log's state under a prefix
     * @param warnings receives a topic and its warning, or null to clear the topic
     */
    public static CaptureFilter open(
            FilterEngine engine,
            FilterRules rules,
            Settings settings,
            Function<String, ReaderState> state,
            BiConsumer<String, @Nullable String> warnings) {
        CapturedTables tables = new CapturedTables(engine.compile(rules));
        HiddenColumns hidden = new HiddenColumns(
                FilterRules.EXCLUDE_COLUMNS.key(),
                tables.filter().columnPatterns(),
                state.apply("filter:hidden:"),
                warnings);
        hidden.forgetUnhidden();
        String maskKey = FilterRules.MASK_COLUMNS.key();
        HiddenColumns masked = new HiddenColumns(
                maskKey,
                engine.columnPatterns(maskKey, settings.get(FilterRules.MASK_COLUMNS)),
                state.apply("filter:masked:"),
                warnings);
        return new CaptureFilter(
                tables,
                hidden,
                new MaskedColumns(masked, settings.get(StoreKeys.MASK_SECRET)),
                List.of(
                        new PatternCheck(tables, hidden, state.apply("filter:matched:"), warnings),
                        new PatternCheck(tables, masked, state.apply("filter:matched masks:"), warnings)),
                new SkippedTables(engine, rules, state.apply("filter:skipped:")));
    }

    public ColumnLineage lineage() {
        return new CombinedLineage(List.of(hidden, masked.names()));
    }

    /** Checks the patterns against all tables of the source. */
    public void checkSource(Collection<TableId> all, Supplier<Map<TableId, List<String>>> columns) {
        checks.forEach(check -> check.checkSource(all, columns));
    }

    /** Like {@link #schemaOf}, for a definition at the reader's position, whose columns it records. */
    public TableSchema schemaOfLogged(TableDefinition table, Function<TableDefinition, TableSchema> log) {
        lineage().columnsObserved(table.id(), HiddenColumns.namesOf(table));
        checks.forEach(check -> check.checkTable(table));
        return schemaOf(table, log);
    }

    /** Defines a table in the log, and returns the schema that a reader writes with. It lacks the hidden columns, and masks the masked ones. */
    public TableSchema schemaOf(TableDefinition table, Function<TableDefinition, TableSchema> log) {
        TableDefinition visible = hidden.project(table);
        return masked.maskOf(table, visible)
                .map(mask -> mask.schemaFor(log.apply(mask.stored())))
                .orElseGet(() -> log.apply(visible));
    }

    /**
     * Removes the hidden columns from a definition in the source's catalogue. That definition may be ahead of the
     * reader, so nothing is recorded. Any thread may call this method.
     */
    public TableDefinition projectCurrent(TableDefinition table) {
        checks.forEach(check -> check.refuseMistakenPatterns(table));
        return hidden.project(table);
    }

    /** Whether a stored definition has a column that is hidden by now, or is masked otherwise than it would be now. */
    public boolean isOutdated(TableDefinition stored) {
        return hidden.hidesAnyOf(stored) || masked.differsFrom(stored);
    }
}
