package dev.cistern.reader.oracle;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Position;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.CommittedChangeHandler;
import dev.cistern.reader.oracle.transaction.OracleTransactionAssembler;
import dev.cistern.support.capture.Veil;
import dev.cistern.transactions.SpillingTransactionEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs an assembler on the real transaction manager, and collects the committed changes. Buffered rows are encrypted,
 * as in a store that excludes columns.
 */
final class AssemblerFixture implements CommittedChangeHandler, AutoCloseable {
    final List<List<RowChange>> committed = new ArrayList<>();
    int ambiguousUndos;

    private final TransactionManager manager;
    private final OracleTransactionAssembler assembler;
    private final List<RowChange> changes = new ArrayList<>();

    AssemblerFixture(Path folder) {
        manager = new SpillingTransactionEngine().open(folder.resolve("spill"));
        assembler = new OracleTransactionAssembler(
                manager,
                new Veil(new Settings(Map.of("exclude.columns", "a.b.c"))),
                "",
                row -> Position.of(new byte[0], ""));
    }

    void accept(RedoRow row) {
        if (row.operationCode() == RedoRow.COMMIT) {
            assembler.commit(row, this).ifPresent(source -> source.drainTo((data, offset, length) -> {}));
            if (!changes.isEmpty()) {
                committed.add(List.copyOf(changes));
            }
            changes.clear();
        } else if (row.operationCode() == RedoRow.ROLLBACK) {
            assembler.rollback(row);
        } else if (row.operationCode() != RedoRow.START) {
            assembler.addChange(row);
        }
    }

    List<String> open() {
        return manager.list().stream().map(OpenTransaction::id).toList();
    }

    @Override
    public boolean isCaptured(RedoRow row, ChangeSink records) {
        return true;
    }

    @Override
    public void onRowChange(RowChange change, ChangeSink records) {
        changes.add(change);
    }

    @Override
    public void onDdl(RedoRow row, ChangeSink records) {
        throw new AssertionError(row);
    }

    @Override
    public void onUncertainChange(RedoRow undo, ChangeSink records) {
        ambiguousUndos++;
    }

    @Override
    public void onUnreadableChange(RedoRow row, ChangeSink records) {
        throw new AssertionError(row);
    }

    @Override
    public String tableNameOf(RedoRow row) {
        return "O.T";
    }

    @Override
    public void close() {
        manager.close();
    }
}
