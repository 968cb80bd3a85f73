package dev.cistern.runtime.capture;

import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableId;
import dev.cistern.runtime.filter.HiddenColumns;
import dev.cistern.runtime.filter.MaskedColumns;
import dev.cistern.runtime.snapshot.Snapshots;
import dev.cistern.runtime.state.StateCodec;
import dev.cistern.runtime.state.StateMap;
import java.util.Set;
import java.util.stream.Collectors;

/** Has tables read again after {@code mask.columns} or {@code mask.secret} has changed, since their consumers hold the earlier values. */
final class MaskChanges {
    private record Masking(String patterns, String keyId) {}

    private static final StateCodec<Masking> STORED = StateCodec.versioned(
            "mask:",
            (masking, out) -> out.putString(masking.patterns).putString(masking.keyId),
            in -> new Masking(in.string(), in.string()));

    private MaskChanges() {}

    /** Call it once the reader has a position. The new settings are stored last, so that a crash repeats the request. */
    static void follow(
            CaptureDependencies dependencies, SharedWriter writer, MaskedColumns masked, Snapshots snapshots) {
        StateMap<Masking> stored = new StateMap<>(writer, STORED);
        Masking before = stored.first().orElse(new Masking("", ""));
        Masking now = new Masking(dependencies.source().settings().get(FilterRules.MASK_COLUMNS), masked.keyId());
        if (now.equals(before)) {
            return;
        }
        if (writer.openedPosition().isPresent() && dependencies.reader().hasSnapshots(dependencies.source())) {
            HiddenColumns names = masked.names();
            HiddenColumns previous = new HiddenColumns(
                    names.setting(),
                    dependencies.filterEngine().columnPatterns(names.setting(), before.patterns),
                    names.histories(),
                    names.warnings());
            snapshots.requestAny(table -> now.keyId.equals(before.keyId)
                    ? !textsOf(names, table).equals(textsOf(previous, table))
                    : names.isTracked(table) || previous.isTracked(table));
        }
        masked.names().forgetUnhidden();
        writer.runWithLock(() -> stored.put(StateMap.SINGLE_KEY, now));
    }

    private static Set<String> textsOf(HiddenColumns columns, TableId table) {
        return columns.patternsOf(table).stream().map(FilterPattern::text).collect(Collectors.toSet());
    }
}
