package dev.cistern.runtime.snapshot;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.snapshot.ListedTable;
import java.util.UUID;

/** What snapshots keep in a log's state, and how it is stored. */
final class Forms {
    /** The filter that capture last ran with. */
    static final Shelf.Form<FilterRules> RULES = new Shelf.Form<>("snapshot:rules:", Forms::putRules, Forms::rules);

    /** An order whose tables have not been listed: all that are captured, but for those that these rules include. */
    static final Shelf.Form<FilterRules> ORDER = new Shelf.Form<>("snapshot:order:", Forms::putRules, Forms::rules);

    static final Shelf.Form<ListedTable> QUEUED = new Shelf.Form<>("snapshot:queued:", Forms::putTable, Forms::table);

    static final Shelf.Form<Copying> COPYING = new Shelf.Form<>(
            "snapshot:copying:",
            (copying, out) -> {
                putTable(copying.table(), out);
                out.putString(copying.shape().toString())
                        .putString(copying.place())
                        .put(copying.scanned() ? 1 : 0)
                        .putVarLong(copying.rows());
            },
            in -> new Copying(table(in), UUID.fromString(in.string()), in.string(), in.u8() != 0, in.varLong()));

    /** Rows of that table that must be read by their key. */
    static final Shelf.Form<Key> STRAYS =
            new Shelf.Form<>("snapshot:stray:", (key, out) -> out.putSized(key.bytes()), in -> Key.of(in.sized()));

    static final Shelf.Form<String> FAILURES =
            new Shelf.Form<>("snapshot:failed:", (text, out) -> out.putString(text), ByteReader::string);

    static final Shelf.Form<Gaps.Debt> DEBTS = new Shelf.Form<>(
            "snapshot:gap:",
            (debt, out) -> out.putSignedVarLong(debt.lastGap())
                    .putVarLong(debt.coveredBelow())
                    .put(debt.open() ? 1 : 0),
            in -> new Gaps.Debt(in.signedVarLong(), in.varLong(), in.u8() != 0));

    static final Shelf.Form<Summary> SUMMARY = new Shelf.Form<>(
            "snapshot:summary:",
            (summary, out) -> out.putString(summary.state().name())
                    .putString(summary.table())
                    .putVarLong(summary.tablesDone())
                    .putVarLong(summary.tablesLeft())
                    .putVarLong(summary.rows())
                    .putVarLong(summary.rowsLeft())
                    .putString(summary.error())
                    .putVarLong(summary.throughOffset()),
            in -> new Summary(
                    SnapshotStatus.State.valueOf(in.string()),
                    in.string(),
                    in.varInt(),
                    in.varInt(),
                    in.varLong(),
                    in.varLong(),
                    in.string(),
                    in.varLong()));

    private Forms() {}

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
