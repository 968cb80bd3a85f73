package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.state.StateMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which gaps a snapshot has repaired or will repair. Sinks pass those, so a repair that is given up needs a new gap. */
public final class GapRepairs {
    /**
     * The gaps of one table, or those that concern all.
     *
     * @param requestOffset a copy was ordered after all gaps before this offset
     * @param unrepaired whether no copy has ended well since the last gap
     */
    record GapRepairState(long lastGapOffset, long requestOffset, boolean unrepaired) {
        static final GapRepairState NONE = new GapRepairState(-1, 0, false);

        boolean isRepairPending() {
            return unrepaired && lastGapOffset < requestOffset;
        }
    }

    private final LogAppender log;
    private final StateMap<GapRepairState> states;

    GapRepairs(LogAppender log) {
        this.log = log;
        states = new StateMap<>(log, SnapshotStateCodecs.GAP_REPAIRS);
    }

    /** Whether a copy of its tables was ordered after a {@code gap} record. */
    public static boolean isCoveredBySnapshot(ChangeLog log, LogRecord gap) {
        TableSchema schema = gap.schema();
        return Stream.of(StateMap.SINGLE_KEY, schema == null ? StateMap.SINGLE_KEY : StateMap.keyOf(schema.table()))
                .flatMap(key -> SnapshotStateCodecs.GAP_REPAIRS.read(log, key).stream())
                .anyMatch(state -> gap.offset() < state.requestOffset);
    }

    /** For the gap that was just appended. Null stands for all tables, here and below. */
    void recordGap(@Nullable TableId table) {
        states.put(keyOf(table), new GapRepairState(log.nextOffset() - 1, stateOf(table).requestOffset, true));
    }

    /** A copy is ordered. The gaps that a repair of the log stores are not noted, and concern all tables. */
    void recordSnapshotRequest(@Nullable TableId table) {
        GapRepairState state = stateOf(table);
        if (state.unrepaired || table == null) {
            states.put(keyOf(table), new GapRepairState(state.lastGapOffset, log.nextOffset(), state.unrepaired));
        }
    }

    /** The copy that was ordered has ended, and any failure in it has a gap of its own. */
    void recordSnapshotEnd(@Nullable TableId table) {
        GapRepairState state = stateOf(table);
        if (state.isRepairPending()) {
            states.put(keyOf(table), new GapRepairState(state.lastGapOffset, state.requestOffset, false));
        }
    }

    boolean isRepairPending(@Nullable TableId table) {
        return stateOf(table).isRepairPending() || stateOf(null).isRepairPending();
    }

    /** Tables with passing names must not let the state grow without end. */
    void forgetBefore(long firstOffset) {
        for (String key : states.keys()) {
            if (states.get(key)
                    .filter(state -> Math.max(state.lastGapOffset, state.requestOffset) < firstOffset
                            && !state.isRepairPending())
                    .isPresent()) {
                states.remove(key);
            }
        }
    }

    private GapRepairState stateOf(@Nullable TableId table) {
        return states.get(keyOf(table)).orElse(GapRepairState.NONE);
    }

    private static String keyOf(@Nullable TableId table) {
        return table == null ? StateMap.SINGLE_KEY : StateMap.keyOf(table);
    }
}
