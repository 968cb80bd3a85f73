package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Op;
import dev.cistern.api.transaction.Finisher;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.CommittedChangeHandler;
import dev.cistern.reader.oracle.decode.CommittedChangeHandler.RowChange;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.decode.redo.RedoParser;
import dev.cistern.reader.oracle.decode.redo.RedoStatement;
import dev.cistern.reader.oracle.decode.redo.RedoStatement.Operation;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.capture.Veil;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * At commit, parses a transaction's remaining redo rows and merges each {@link RedoRowGroup} into one row change. An
 * instance serves one transaction, on the capture thread.
 */
final class RedoRowMerger implements Finisher {
    private final Veil veil;
    private final CommittedChangeHandler handler;
    private final Map<String, LobValue> lobs = new LinkedHashMap<>();
    private @Nullable RowChange pending;
    private @Nullable RowChange previous;

    RedoRowMerger(Veil veil, CommittedChangeHandler handler) {
        this.veil = veil;
        this.handler = handler;
    }

    @Override
    public void accept(byte[] data, int offset, int length, ChangeSink records) {
        ByteReader in = veil.lift(data, offset, length);
        int kind = in.u8();
        RedoRow row = RedoRow.read(in);
        if (kind != OracleTransaction.GROUP_CONTINUATION) {
            finish(records);
        }
        if (row.operationCode() == RedoRow.DDL) {
            handler.onDdl(row, records);
        } else if (handler.isCaptured(row, records)) {
            if (kind == OracleTransaction.UNCERTAIN) {
                handler.onUncertainChange(row, records);
            } else {
                parse(row).ifPresentOrElse(statement -> merge(row, statement), () -> {
                    finish(records);
                    handler.onUnreadableChange(row, records);
                });
            }
        }
    }

    @Override
    public void finish(ChangeSink records) {
        RowChange change = pending;
        if (change == null) {
            return;
        }
        if (!RedoRow.isRealRowId(change.rowId())) {
            // The group's remaining rows never arrived, as with a NOLOGGING LOB. An empty LOB may not be the final
            // value.
            change.values().replaceAll((column, value) -> value.isEmptyLob() ? RedoLiteral.UNKNOWN : value);
        }
        lobs.forEach((column, lob) -> {
            // Insert the LOB last: if a column appears under both its name and its number, the last entry wins.
            change.values().remove(column);
            change.values().put(column, lob.value());
        });
        lobs.clear();
        if (!repeatsLookup(change)) {
            handler.onRowChange(change, records);
        }
        previous = change;
        pending = null;
    }

    /** Empty if LogMiner has given no SQL, or has left apostrophes in it undoubled. */
    private Optional<RedoStatement> parse(RedoRow row) {
        RedoStatement statement;
        try {
            statement = row.operationCode() == RedoRow.UNSUPPORTED
                    ? RedoStatement.UNSUPPORTED
                    : RedoParser.parse(row.sql());
        } catch (CisternException unreadable) {
            return Optional.empty();
        }
        if (statement.operation() == Operation.UNSUPPORTED
                || (RedoRowGroup.isLobOperation(row.operationCode())
                        && statement.column().isEmpty())) {
            throw CisternException.fatal(
                            "LogMiner does not support this change (operation " + row.operationCode() + ")",
                            "cdc:check names the columns that may be the cause, and exclude.columns does not help. "
                                    + Messages.EXCLUDE_OR_SKIP)
                    .at(handler.tableNameOf(row) + " at SCN " + row.scn());
        }
        return Optional.of(statement);
    }

    private void merge(RedoRow row, RedoStatement statement) {
        RowChange current = pending;
        Op op = switch (statement.operation()) {
            case INSERT -> Op.INSERT;
            case DELETE -> Op.DELETE;
            default -> current == null ? Op.UPDATE : current.op();
        };
        Map<String, RedoLiteral> values = current == null ? statement.values() : current.values();
        if (current != null) {
            values.putAll(statement.values());
        }
        if (!statement.column().isEmpty()) {
            LobValue lob = lobs.computeIfAbsent(statement.column(), column -> new LobValue());
            if (values.getOrDefault(statement.column(), RedoLiteral.NULL).isEmptyLob()) {
                lob.markInitiallyEmpty();
            }
            lob.apply(statement);
        }
        if (op == Op.INSERT) {
            lobs.values().forEach(LobValue::markInitiallyEmpty);
        }
        pending = new RowChange(
                current == null ? row : current.first(),
                op,
                current == null || RedoRow.isRealRowId(row.rowId()) ? row.rowId() : current.rowId(),
                op == Op.INSERT ? Map.of() : current == null ? statement.where() : current.before(),
                values);
    }

    /**
     * Whether the change only repeats the previous change's lookup. When an application writes a LOB piece by piece,
     * each piece would otherwise look up the same final value.
     */
    private boolean repeatsLookup(RowChange change) {
        return previous != null
                && RedoRowGroup.isLobOperation(change.first().operationCode())
                && RedoRow.isRealRowId(change.rowId())
                && change.values().values().stream().allMatch(RedoLiteral.UNKNOWN::equals)
                && change.rowId().equals(previous.rowId())
                && change.before().equals(previous.before())
                && change.values().equals(previous.values());
    }
}
