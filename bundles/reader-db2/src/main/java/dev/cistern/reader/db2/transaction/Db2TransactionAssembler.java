package dev.cistern.reader.db2.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.reader.db2.log.Db2Change;
import dev.cistern.reader.db2.log.Db2LogRecord;
import dev.cistern.reader.db2.log.LogRecordParser;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.capture.Veil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;

/**
 * Buffers the undecoded changes of log records by transaction, and cancels the changes that compensation records undo.
 * Only the capture thread uses an instance.
 */
public final class Db2TransactionAssembler {
    /** The sqlcode of a row whose compression dictionary no longer exists, so that reading it again cannot help. */
    private static final int NO_DICTIONARY = -204;

    /** An open transaction, with its own id first in {@code ids} and then the ids of its subtransactions. */
    private static final class UnitOfWork {
        final Transaction transaction;
        final List<Long> ids = new ArrayList<>();

        /** True after DDL. The schema history is then out of date for this transaction, so all rows are buffered. */
        boolean hasDdl;

        UnitOfWork(Transaction transaction) {
            this.transaction = transaction;
        }
    }

    private final TransactionManager manager;
    private final Veil veil;
    private final IntPredicate wanted;
    private final Function<Lri, Position> restartPositionOf;
    private final Map<Long, UnitOfWork> open = new HashMap<>();
    private final ByteWriter buffer = new ByteWriter();

    /**
     * Creates an assembler.
     *
     * @param wanted accepts the ids of the tables whose rows must be buffered
     * @param restartPositionOf gives the position from which the log record at an LRI would be read again
     */
    public Db2TransactionAssembler(
            TransactionManager manager, Veil veil, IntPredicate wanted, Function<Lri, Position> restartPositionOf) {
        this.manager = manager;
        this.veil = veil;
        this.wanted = wanted;
        this.restartPositionOf = restartPositionOf;
    }

    public static String transactionIdOf(Db2LogRecord logRecord) {
        return HexFormat.of().toHexDigits(logRecord.header().transactionId(), 12);
    }

    /** Processes a log record. Returns the transaction that the record commits, if that transaction is known. */
    public Optional<Transaction> accept(Db2LogRecord logRecord) {
        UnitOfWork unitOfWork = open.get(logRecord.header().transactionId());
        switch (logRecord.header().kind()) {
            case COMPONENT -> {
                List<Db2Change> changes = LogRecordParser.parse(
                        logRecord, table -> (unitOfWork != null && unitOfWork.hasDdl) || wanted.test(table));
                if (logRecord.header().isSingular()) {
                    return standaloneTransaction(logRecord, changes);
                }
                changes.forEach(change -> addOrCancel(logRecord, change));
            }
            case LOAD -> {
                int table = logRecord.readBody(body -> {
                    body.skip(4);
                    return Db2Change.tableIds((int) body.littleEndian(2), (int) body.littleEndian(2));
                });
                return standaloneTransaction(
                        logRecord, List.of(new Db2Change(Db2Change.Kind.LOAD, logRecord.lri(), table, 0)));
            }
            case COMMIT -> {
                return end(logRecord);
            }
            case ABORT -> end(logRecord).ifPresent(Transaction::rollback);
            case PREPARE -> Optional.ofNullable(unitOfWork).ifPresent(prepared -> prepared.transaction.prepare());
            case SUBTRANSACTION ->
                linkSubtransaction(findOrBegin(logRecord), logRecord.readBody(body -> body.bigEndian(6)));
            case IGNORED -> {
                // These record types concern neither rows nor transactions.
            }
        }
        return Optional.empty();
    }

    private void addOrCancel(Db2LogRecord logRecord, Db2Change change) {
        if (change.kind() == Db2Change.Kind.COMPRESSED && change.detail() != NO_DICTIONARY) {
            throw CisternException.retry(
                    "Db2 could not decompress the row at " + logRecord.lri() + " (sqlcode " + change.detail() + ")",
                    "Cistern reads the row again; if the error persists, " + Messages.SKIP_AHEAD);
        }
        if (!logRecord.header().isCompensation()) {
            UnitOfWork unitOfWork = findOrBegin(logRecord);
            unitOfWork.hasDdl |= change.kind().changesDefinition() || change.kind() == Db2Change.Kind.CAPTURE_ON;
            add(unitOfWork.transaction, change);
            return;
        }
        UnitOfWork unitOfWork = open.get(logRecord.header().transactionId());
        byte[] key = change.undoKey();
        // An unmatched compensation record is an error only if the transaction commits and is stored, which means that
        // it was read from its start. So a marker is buffered, and fails at commit.
        if (unitOfWork != null
                && !unitOfWork.transaction.cancelNewest(other -> other.take(key))
                && change.kind().changesRow()) {
            add(unitOfWork.transaction, new Db2Change(Db2Change.Kind.UNMATCHED, change.lri(), change.tableIds(), 0));
        }
    }

    /** Wraps the changes of a log record that no commit record follows in a transaction of their own. */
    private Optional<Transaction> standaloneTransaction(Db2LogRecord logRecord, List<Db2Change> changes) {
        Transaction transaction = manager.begin(logRecord.lri().toString(), restartPositionOf.apply(logRecord.lri()));
        changes.forEach(change -> add(transaction, change));
        return Optional.of(transaction);
    }

    private void add(Transaction transaction, Db2Change change) {
        transaction.add(veil.cover(change.writeTo(buffer.clear())), 0, change.undoKey());
    }

    /** Joins a subtransaction to its parent. The linking log record may come before or after the child's changes. */
    private void linkSubtransaction(UnitOfWork parent, long childId) {
        UnitOfWork child = open.get(childId);
        if (parent.ids.contains(childId)) {
            return;
        }
        if (child != null) {
            parent.transaction.merge(child.transaction);
            parent.hasDdl |= child.hasDdl;
        }
        for (long id : child == null ? List.of(childId) : child.ids) {
            parent.ids.add(id);
            open.put(id, parent);
        }
    }

    private UnitOfWork findOrBegin(Db2LogRecord logRecord) {
        return open.computeIfAbsent(logRecord.header().transactionId(), id -> {
            UnitOfWork unitOfWork =
                    new UnitOfWork(manager.begin(transactionIdOf(logRecord), restartPositionOf.apply(logRecord.lri())));
            unitOfWork.ids.add(id);
            return unitOfWork;
        });
    }

    /** Ends a transaction. The commit or abort record of a subtransaction is ignored. */
    private Optional<Transaction> end(Db2LogRecord logRecord) {
        UnitOfWork unitOfWork = open.get(logRecord.header().transactionId());
        if (unitOfWork == null || unitOfWork.ids.get(0) != logRecord.header().transactionId()) {
            return Optional.empty();
        }
        unitOfWork.ids.forEach(open::remove);
        return Optional.of(unitOfWork.transaction);
    }
}
