package dev.cistern.runtime.snapshot;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.runtime.state.StateMap;
import java.util.UUID;

/** What snapshots keep in a log's state, and how it is stored. */
final class SnapshotStateCodecs {
    /** The filter that capture last ran with. */
    static final StateMap.Form<FilterRules> RULES =
            new StateMap.Form<>("snapshot:rules:", SnapshotStateCodecs::putRules, SnapshotStateCodecs::rules);

    /** An order whose tables have not been listed: all that are captured, but for those that these rules include. */
    static final StateMap.Form<FilterRules> ORDER =
            new StateMap.Form<>("snapshot:order:", SnapshotStateCodecs::putRules, SnapshotStateCodecs::rules);

    static final StateMap.Form<ListedTable> QUEUED =
            new StateMap.Form<>("snapshot:queued:", SnapshotStateCodecs::putTable, SnapshotStateCodecs::table);

    static final StateMap.Form<TableSnapshotProgress> COPYING = new StateMap.Form<>(
            "snapshot:copying:",
            (copying, out) -> {
                putTable(copying.table(), out);
                out.putString(copying.shape().toString())
                        .putString(copying.place())
                        .put(copying.scanned() ? 1 : 0)
                        .putVarLong(copying.rows());
            },
            in -> new TableSnapshotProgress(
                    table(in), UUID.fromString(in.string()), in.string(), in.u8() != 0, in.varLong()));

    /** Rows of that table that must be read by their key. */
    static final StateMap.Form<RowKey> STRAYS = new StateMap.Form<>(
            "snapshot:stray:", (key, out) -> out.putSized(key.bytes()), in -> RowKey.of(in.sized()));

    static final StateMap.Form<String> FAILURES =
            new StateMap.Form<>("snapshot:failed:", (text, out) -> out.putString(text), ByteReader::string);

    static final StateMap.Form<GapRepairs.GapRepairState> DEBTS = new StateMap.Form<>(
            "snapshot:gap:",
            (debt, out) -> out.putSignedVarLong(debt.lastGap())
                    .putVarLong(debt.coveredBelow())
                    .put(debt.open() ? 1 : 0),
            in -> new GapRepairs.GapRepairState(in.signedVarLong(), in.varLong(), in.u8() != 0));

    static final StateMap.Form<SnapshotSummary> SUMMARY = new StateMap.Form<>(
            "snapshot:summary:",
            (summary, out) -> out.putString(summary.state().name())
                    .putString(summary.table())
                    .putVarLong(summary.tablesDone())
                    .putVarLong(summary.tablesLeft())
                    .putVarLong(summary.rows())
                    .putVarLong(summary.rowsLeft())
                    .putString(summary.error())
                    .putVarLong(summary.throughOffset()),
            in -> new SnapshotSummary(
                    SnapshotStatus.State.valueOf(in.string()),
                    in.string(),
                    in.varInt(),
                    in.varInt(),
                    in.varLong(),
                    in.varLong(),
                    in.string(),
                    in.varLong()));

    private SnapshotStateCodecs() {}

    private static void putRules(FilterRules rules, ByteWriter out) {
        out.putString(rules.include()).putString(rules.exclude());
    }

    private static FilterRules rules(ByteReader in) {
        return FilterRules.ofTables(in.string(), in.string());
    }

    private static void putTable(ListedTable table, ByteWriter out) {
        out.putSized(TableDefinition.nameOnly(table.id()).encode())
                .putString(table.identity())
                .putVarLong(table.estimatedRows());
    }

    private static ListedTable table(ByteReader in) {
        return new ListedTable(TableDefinition.decode(in.sized()).id(), in.string(), in.varLong());
    }
}
