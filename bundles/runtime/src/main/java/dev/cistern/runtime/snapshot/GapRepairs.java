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
     * @param coveredBelow a copy was ordered after all gaps before this offset
     * @param open whether no copy has ended well since the last gap
     */
    record GapRepairState(long lastGap, long coveredBelow, boolean open) {
        static final GapRepairState NONE = new GapRepairState(-1, 0, false);

        boolean isPromised() {
            return open && lastGap < coveredBelow;
        }
    }

    private final LogAppender log;
    private final StateMap<GapRepairState> debts;

    GapRepairs(LogAppender log) {
        this.log = log;
        debts = new StateMap<>(log, SnapshotStateCodecs.DEBTS);
    }

    /** Whether a copy of its tables was ordered after a {@code gap} record. */
    public static boolean isRepaired(ChangeLog log, LogRecord gap) {
        TableSchema schema = gap.schema();
        return Stream.of(StateMap.ONE, schema == null ? StateMap.ONE : StateMap.keyOf(schema.table()))
                .flatMap(key -> SnapshotStateCodecs.DEBTS.in(log, key).stream())
                .anyMatch(debt -> gap.offset() < debt.coveredBelow);
    }

    /** For the gap that was just appended. Null stands for all tables, here and below. */
    void note(@Nullable TableId table) {
        debts.put(keyOf(table), new GapRepairState(log.nextOffset() - 1, debtOf(table).coveredBelow, true));
    }

    /** A copy is ordered. The gaps that a repair of the log stores are not noted, and concern all tables. */
    void cover(@Nullable TableId table) {
        GapRepairState debt = debtOf(table);
        if (debt.open || table == null) {
            debts.put(keyOf(table), new GapRepairState(debt.lastGap, log.nextOffset(), debt.open));
        }
    }

    /** The copy that was ordered has ended, and any failure in it has a gap of its own. */
    void settle(@Nullable TableId table) {
        GapRepairState debt = debtOf(table);
        if (debt.isPromised()) {
            debts.put(keyOf(table), new GapRepairState(debt.lastGap, debt.coveredBelow, false));
        }
    }

    boolean isPromised(@Nullable TableId table) {
        return debtOf(table).isPromised() || debtOf(null).isPromised();
    }

    /** Tables with passing names must not let the state grow without end. */
    void forgetBefore(long firstOffset) {
        for (String key : debts.keys()) {
            if (debts.get(key)
                    .filter(debt -> Math.max(debt.lastGap, debt.coveredBelow) < firstOffset && !debt.isPromised())
                    .isPresent()) {
                debts.remove(key);
            }
        }
    }

    private GapRepairState debtOf(@Nullable TableId table) {
        return debts.get(keyOf(table)).orElse(GapRepairState.NONE);
    }

    private static String keyOf(@Nullable TableId table) {
        return table == null ? StateMap.ONE : StateMap.keyOf(table);
    }
}
