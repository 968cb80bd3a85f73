package dev.cistern.reader.oracle;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Position;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.transaction.CommittedChangeHandler;
import dev.cistern.reader.oracle.transaction.OracleTransactionAssembler;
import dev.cistern.support.capture.Veil;
import dev.cistern.transactions.SpillingTransactionEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An assembler on the real manager, and what it commits. It veils its rows, as a store that excludes columns does. */
final class AssemblerFixture implements CommittedChangeHandler, AutoCloseable {
    final List<List<RowChange>> committed = new ArrayList<>();
    int doubts;

    private final TransactionManager manager;
    private final OracleTransactionAssembler assembler;
    private final List<RowChange> changes = new ArrayList<>();

    AssemblerFixture(Path folder) {
        manager = new SpillingTransactionEngine().open(folder.resolve("spill"));
        assembler = new OracleTransactionAssembler(
                manager,
                new Veil(new Settings(Map.of("exclude.columns", "a.b.c"))),
                row -> Position.of(new byte[0], ""));
    }

    void accept(RedoRow row) {
        if (row.code() == RedoRow.COMMIT) {
            assembler.commit(row, this).ifPresent(source -> source.drainTo((data, offset, length) -> {}));
            if (!changes.isEmpty()) {
                committed.add(List.copyOf(changes));
            }
            changes.clear();
        } else if (row.code() == RedoRow.ROLLBACK) {
            assembler.drop(row);
        } else if (row.code() != RedoRow.START) {
            assembler.change(row);
        }
    }

    List<String> open() {
        return manager.list().stream().map(OpenTransaction::id).toList();
    }

    @Override
    public boolean wants(RedoRow row, ChangeSink records) {
        return true;
    }

    @Override
    public void row(RowChange change, ChangeSink records) {
        changes.add(change);
    }

    @Override
    public void ddl(RedoRow row, ChangeSink records) {
        throw new AssertionError(row);
    }

    @Override
    public void doubt(RedoRow undo, ChangeSink records) {
        doubts++;
    }

    @Override
    public String tableOf(RedoRow row) {
        return "O.T";
    }

    @Override
    public void close() {
        manager.close();
    }
}
