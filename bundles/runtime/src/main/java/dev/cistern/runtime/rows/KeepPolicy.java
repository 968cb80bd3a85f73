package dev.cistern.runtime.rows;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.rows.KeepRules;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.KeepSetting;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.snapshot.LogAppender;
import dev.cistern.runtime.state.LogState;
import dev.cistern.runtime.state.StateCodec;
import dev.cistern.runtime.state.StateMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which tables a store keeps: the captured ones that {@code keep} selects, and those that its reader needs. The capture
 * thread changes the latter, and any thread may read them.
 */
public final class KeepPolicy implements KeepRules {
    /**
     * Whether the store keeps all tables unless {@code keep} is set. It is stored when the log is created, so that
     * neither an upgrade nor a later change of {@code start} makes a store read a whole database.
     */
    private static final StateCodec<Boolean> ALL_BY_DEFAULT =
            StateCodec.versioned("keep:default:", (all, out) -> out.put(all ? 1 : 0), in -> in.u8() != 0);

    private static final StateCodec<String> EXCLUDED_COLUMNS =
            StateCodec.versioned("keep:hidden:", (text, out) -> out.putString(text), ByteReader::string);

    private final CaptureFilter filter;
    private final String settings;
    private final boolean canRepair;
    private final @Nullable TableFilter selected;
    private volatile Map<TableId, Set<String>> required = Map.of();

    public KeepPolicy(
            KeepSetting keep,
            FilterRules rules,
            FilterEngine engine,
            CaptureFilter filter,
            LogState log,
            boolean canRepair) {
        this.canRepair = canRepair;
        this.filter = filter;
        Optional<FilterRules> keepRules =
                keep.rules(new StateMap<>(log, ALL_BY_DEFAULT).first().orElse(false));
        selected = keepRules.map(engine::compile).orElse(null);
        settings =
                String.join("\0", keepRules.map(FilterRules::include).orElse("none"), rules.include(), rules.exclude());
    }

    /** Makes a new log keep all tables by default. */
    public static void keepAllByDefault(LogState log) {
        new StateMap<>(log, ALL_BY_DEFAULT).put(StateMap.SINGLE_KEY, true);
    }

    /** The rules that select a store's kept tables; empty if it keeps only those that its reader needs. */
    public static Optional<FilterRules> rulesOf(KeepSetting keep, ChangeLog log) {
        return keep.rules(ALL_BY_DEFAULT.read(log, StateMap.SINGLE_KEY).orElse(false));
    }

    /** Whether a store keeps every table that it captures. */
    public static boolean keepsAll(KeepSetting keep, ChangeLog log) {
        return rulesOf(keep, log).filter(FilterRules::includesEverything).isPresent();
    }

    /** Records {@code exclude.columns}, and returns whether it has changed, so that kept rows may lack a column. */
    public static boolean recordExcludedColumns(LogState log, FilterRules rules) {
        StateMap<String> stored = new StateMap<>(log, EXCLUDED_COLUMNS);
        boolean changed = !stored.first().orElse("").equals(rules.excludeColumns());
        if (changed) {
            stored.put(StateMap.SINGLE_KEY, rules.excludeColumns());
        }
        return changed;
    }

    /** The tables that the reader needs, with the columns that it needs besides the key. */
    public Map<TableId, Set<String>> required() {
        return required;
    }

    void require(Map<TableId, Set<String>> tables) {
        required = Map.copyOf(tables);
    }

    /** A table whose key is hidden loses its key, since the user cannot be asked to exclude a table that is not captured. */
    TableSchema schemaOfUncaptured(TableDefinition table, LogAppender log) {
        Predicate<String> hidden =
                filter.hidden().hiddenIn(table.id()).or(filter.masked().names().hiddenIn(table.id()));
        boolean hidesKey = table.key().stream()
                .anyMatch(column -> hidden.test(table.columns().get(column).name()));
        return filter.schemaOf(
                hidesKey ? new TableDefinition(table.id(), table.columns(), List.of()) : table, log::define);
    }

    /** Whether {@code keep} selects any table, so that the source's tables must be listed. */
    boolean selectsAny() {
        return selected != null;
    }

    @Override
    public String settings() {
        return settings;
    }

    @Override
    public boolean keepsAny() {
        return selected != null || !required.isEmpty();
    }

    @Override
    public boolean keeps(TableId table) {
        return required.containsKey(table) || (selected != null && selected.includes(table) && captures(table));
    }

    @Override
    public boolean canRepair() {
        return canRepair;
    }

    @Override
    public boolean captures(TableId table) {
        return filter.tables().contains(table);
    }

    @Override
    public boolean hidesAnyOf(TableDefinition table) {
        return filter.isOutdated(table);
    }
}
