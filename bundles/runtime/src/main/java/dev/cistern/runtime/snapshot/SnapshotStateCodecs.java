package dev.cistern.runtime.snapshot;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.runtime.commit.RowKey;
import dev.cistern.runtime.state.StateCodec;
import java.util.UUID;

/** The values that snapshots keep in a log's state, and their stored formats. */
final class SnapshotStateCodecs {
    /** The filter that capture last ran with. */
    static final StateCodec<FilterRules> RULES =
            StateCodec.versioned("snapshot:rules:", SnapshotStateCodecs::putRules, SnapshotStateCodecs::rules);

    /** A request whose tables have not been listed yet: all captured tables, except those that these rules include. */
    static final StateCodec<FilterRules> REQUEST =
            StateCodec.versioned("snapshot:order:", SnapshotStateCodecs::putRules, SnapshotStateCodecs::rules);

    static final StateCodec<ListedTable> QUEUED =
            StateCodec.versioned("snapshot:queued:", SnapshotStateCodecs::putTable, SnapshotStateCodecs::table);

    static final StateCodec<TableSnapshotProgress> PROGRESS = StateCodec.versioned(
            "snapshot:copying:",
            (progress, out) -> {
                putTable(progress.table(), out);
                out.putString(progress.fingerprint().toString())
                        .putString(progress.position())
                        .put(progress.scanned() ? 1 : 0)
                        .putVarLong(progress.rows());
            },
            in -> new TableSnapshotProgress(
                    table(in), UUID.fromString(in.string()), in.string(), in.u8() != 0, in.varLong()));

    /** The keys of rows in the table in progress that must be read by key, because an update moved them. */
    static final StateCodec<RowKey> MOVED_KEYS = StateCodec.versioned(
            "snapshot:stray:", (key, out) -> out.putSized(key.bytes()), in -> RowKey.of(in.sized()));

    static final StateCodec<String> FAILURES =
            StateCodec.versioned("snapshot:failed:", (text, out) -> out.putString(text), ByteReader::string);

    static final StateCodec<GapRepairs.GapRepairState> GAP_REPAIRS = StateCodec.versioned(
            "snapshot:gap:",
            (gap, out) -> out.putSignedVarLong(gap.lastGapOffset())
                    .putVarLong(gap.requestOffset())
                    .put(gap.unrepaired() ? 1 : 0),
            in -> new GapRepairs.GapRepairState(in.signedVarLong(), in.varLong(), in.u8() != 0));

    static final StateCodec<SnapshotSummary> SUMMARY = StateCodec.versioned(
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
