package dev.cistern.runtime.filter;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.reader.ReaderState;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All of a store's filter for one connection attempt, on the state that earlier attempts have left. */
public record CaptureFilter(CapturedTables tables, HiddenColumns hidden, PatternCheck patterns, SkippedTables skipped) {
    /** The function gives the part of the log's state that lies under a prefix. */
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

    /** Projects a definition at the reader's position, and learns from it. */
    public TableDefinition projectLogged(TableDefinition table) {
        hidden.observed(table.id(), HiddenColumns.namesOf(table));
        patterns.checkTable(table);
        return hidden.project(table);
    }

    /** Projects a definition from the catalogue, which may be ahead of the reader. Any thread may call it. */
    public TableDefinition projectCurrent(TableDefinition table) {
        patterns.refuseMistakenPatterns(table);
        return hidden.project(table);
    }
}
