package dev.cistern.runtime.filter;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.reader.ReaderState;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a store's filter for one connection attempt. They continue from the state that earlier attempts stored.
 */
public record CaptureFilter(CapturedTables tables, HiddenColumns hidden, PatternCheck patterns, SkippedTables skipped) {
    /**
     * Compiles the rules, and loads the filter's state.
     *
     * @param state returns the part of the log's state under a prefix
     * @param warnings receives a topic and its warning, or null to clear the topic
     */
    public static CaptureFilter open(
            FilterEngine engine,
            FilterRules rules,
            Function<String, ReaderState> state,
            BiConsumer<String, @Nullable String> warnings) {
        CapturedTables tables = new CapturedTables(engine.compile(rules));
        HiddenColumns hidden =
                new HiddenColumns(tables.filter().columnPatterns(), state.apply("filter:hidden:"), warnings);
        hidden.forgetUnhidden();
        return new CaptureFilter(
                tables,
                hidden,
                new PatternCheck(tables, hidden, state.apply("filter:matched:"), warnings),
                new SkippedTables(engine, rules, state.apply("filter:skipped:")));
    }

    /** Removes the hidden columns from a definition at the reader's position, and records the definition's columns. */
    public TableDefinition projectLogged(TableDefinition table) {
        hidden.columnsObserved(table.id(), HiddenColumns.namesOf(table));
        patterns.checkTable(table);
        return hidden.project(table);
    }

    /**
     * Removes the hidden columns from a definition in the source's catalogue. That definition may be ahead of the
     * reader, so nothing is recorded. Any thread may call this method.
     */
    public TableDefinition projectCurrent(TableDefinition table) {
        patterns.refuseMistakenPatterns(table);
        return hidden.project(table);
    }
}
