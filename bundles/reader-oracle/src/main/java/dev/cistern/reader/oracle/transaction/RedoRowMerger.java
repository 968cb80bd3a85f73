package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Op;
import dev.cistern.api.transaction.Finisher;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoParser;
import dev.cistern.reader.oracle.decode.redo.RedoStatement;
import dev.cistern.reader.oracle.decode.redo.RedoStatement.Operation;
import dev.cistern.support.capture.Veil;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** At commit, parses the surviving rows and folds each group into one change. */
final class RedoRowMerger implements Finisher {
    private final Veil veil;
    private final CommittedChangeHandler changes;
    private final Map<String, LobValue> lobs = new LinkedHashMap<>();
    private CommittedChangeHandler.@Nullable RowChange pending;
    private CommittedChangeHandler.@Nullable RowChange previous;

    RedoRowMerger(Veil veil, CommittedChangeHandler changes) {
        this.veil = veil;
        this.changes = changes;
    }

    @Override
    public void accept(byte[] data, int offset, int length, ChangeSink records) {
        ByteReader in = veil.lift(data, offset, length);
        int kind = in.u8();
        RedoRow row = RedoRow.read(in);
        if (kind != OracleTransaction.FURTHER) {
            finish(records);
        }
        if (row.code() == RedoRow.DDL) {
            changes.ddl(row, records);
        } else if (changes.wants(row, records)) {
            if (kind == OracleTransaction.DOUBT) {
                changes.doubt(row, records);
            } else {
                fold(row, parse(row));
            }
        }
    }

    @Override
    public void finish(ChangeSink records) {
        CommittedChangeHandler.RowChange change = pending;
        if (change == null) {
            return;
        }
        if (!RedoRow.isReal(change.rowId())) {
            // The rest of the group never came, as with a LOB that is not logged.
            change.values().replaceAll((column, value) -> value.isEmptyLob() ? RedoLiteral.UNKNOWN : value);
        }
        lobs.forEach((column, lob) -> {
            // The last entry wins, should a column stand under its name and its number.
            change.values().remove(column);
            change.values().put(column, lob.value());
        });
        lobs.clear();
        if (!repeatsLookup(change)) {
            changes.row(change, records);
        }
        previous = change;
        pending = null;
    }

    private RedoStatement parse(RedoRow row) {
        try {
            RedoStatement statement = RedoParser.parse(row.code() == RedoRow.UNSUPPORTED ? "Unsupported" : row.sql());
            if (statement.operation() == Operation.UNSUPPORTED
                    || (RedoRowGroup.isLobCode(row.code()) && statement.column().isEmpty())) {
                throw CisternException.fatal(
                        "LogMiner cannot show this change (operation " + row.code() + ")",
                        "cdc:check names the columns that may cause it. Exclude the table, or go on after a gap with cdc:reposition");
            }
            return statement;
        } catch (CisternException e) {
            throw e.at(changes.tableOf(row) + " at SCN " + row.scn());
        }
    }

    private void fold(RedoRow row, RedoStatement statement) {
        CommittedChangeHandler.RowChange so = pending;
        Op op = switch (statement.operation()) {
            case INSERT -> Op.INSERT;
            case DELETE -> Op.DELETE;
            default -> so == null ? Op.UPDATE : so.op();
        };
        Map<String, RedoLiteral> values = so == null ? statement.values() : so.values();
        if (so != null) {
            values.putAll(statement.values());
        }
        if (!statement.column().isEmpty()) {
            boolean wasEmptied =
                    values.getOrDefault(statement.column(), RedoLiteral.NULL).isEmptyLob();
            lobs.computeIfAbsent(statement.column(), column -> new LobValue()).apply(statement, wasEmptied);
        }
        if (op == Op.INSERT) {
            lobs.values().forEach(LobValue::beganEmpty);
        }
        pending = new CommittedChangeHandler.RowChange(
                so == null ? row : so.first(),
                op,
                so == null || RedoRow.isReal(row.rowId()) ? row.rowId() : so.rowId(),
                op == Op.INSERT ? Map.of() : so == null ? statement.where() : so.before(),
                values);
    }

    /** A program that writes a LOB piece by piece would have the same final value looked up for each piece. */
    private boolean repeatsLookup(CommittedChangeHandler.RowChange change) {
        return previous != null
                && RedoRowGroup.isLobCode(change.first().code())
                && RedoRow.isReal(change.rowId())
                && change.values().values().stream().allMatch(RedoLiteral.UNKNOWN::equals)
                && change.rowId().equals(previous.rowId())
                && change.before().equals(previous.before())
                && change.values().equals(previous.values());
    }
}
