package dev.cistern.reader.db2.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.reader.db2.decode.Db2Change;
import dev.cistern.reader.db2.decode.Db2LogRecord;
import dev.cistern.reader.db2.decode.LogRecordParser;
import dev.cistern.reader.db2.position.Lri;
import dev.cistern.support.capture.Veil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;

/** Sorts records into transactions, raw, and cancels those that a compensation undoes. */
public final class Db2TransactionAssembler {
    private static final int NO_DICTIONARY = -204;

    /** An open transaction, and the ids of its subtransactions. */
    private static final class Work {
        final Transaction transaction;
        final List<Long> ids = new ArrayList<>();

        /** Once it has changed a definition, the history cannot tell which of its tables are wanted. */
        boolean defines;

        Work(Transaction transaction) {
            this.transaction = transaction;
        }
    }

    private final TransactionManager manager;
    private final Veil veil;
    private final IntPredicate wanted;
    private final Function<Lri, Position> starts;
    private final Map<Long, Work> open = new HashMap<>();
    private final ByteWriter buffer = new ByteWriter();

    /** The function says where to resume in order to read a record again. */
    public Db2TransactionAssembler(
            TransactionManager manager, Veil veil, IntPredicate wanted, Function<Lri, Position> starts) {
        this.manager = manager;
        this.veil = veil;
        this.wanted = wanted;
        this.starts = starts;
    }

    public static String idOf(Db2LogRecord entry) {
        return HexFormat.of().toHexDigits(entry.header().transaction(), 12);
    }

    /** Takes a record, and returns the transaction that it commits, if it commits one with changes. */
    public Optional<Transaction> accept(Db2LogRecord entry) {
        Work work = open.get(entry.header().transaction());
        switch (entry.header().kind()) {
            case COMPONENT -> {
                List<Db2Change> changes =
                        LogRecordParser.of(entry, table -> (work != null && work.defines) || wanted.test(table));
                if (entry.header().isSingular()) {
                    return alone(entry, changes);
                }
                changes.forEach(change -> take(entry, change));
            }
            case LOAD -> {
                int table = entry.read(body -> {
                    body.skip(4);
                    return Db2Change.table((int) body.littleEndian(2), (int) body.littleEndian(2));
                });
                return alone(entry, List.of(new Db2Change(Db2Change.Kind.LOAD, entry.lri(), table, 0)));
            }
            case COMMIT -> {
                return end(entry);
            }
            case ABORT -> end(entry).ifPresent(Transaction::rollback);
            case PREPARE -> Optional.ofNullable(work).ifPresent(prepared -> prepared.transaction.prepare());
            case SUBTRANSACTION -> adopt(workOf(entry), entry.read(body -> body.bigEndian(6)));
            case NOTHING -> {
                // A marker.
            }
        }
        return Optional.empty();
    }

    private void take(Db2LogRecord entry, Db2Change change) {
        if (change.kind() == Db2Change.Kind.COMPRESSED && change.detail() != NO_DICTIONARY) {
            throw CisternException.retry(
                    "Db2 could not expand the row at " + entry.lri() + " (sqlcode " + change.detail() + ")",
                    "Cistern reads it again; if this lasts, go on after a gap with cdc:reposition to now");
        }
        if (!entry.header().compensates()) {
            Work work = workOf(entry);
            work.defines |= change.kind().defines();
            add(work.transaction, change);
            return;
        }
        Work work = open.get(entry.header().transaction());
        byte[] key = change.undoKey();
        // Without a match it matters only if the transaction commits, and was read from its start.
        if (work != null
                && !work.transaction.cancelNewest(other -> other.take(key))
                && change.kind().compareTo(Db2Change.Kind.DELETE) <= 0) {
            add(work.transaction, new Db2Change(Db2Change.Kind.UNMATCHED, change.lri(), change.table(), 0));
        }
    }

    /** For a record that no commit follows. */
    private Optional<Transaction> alone(Db2LogRecord entry, List<Db2Change> changes) {
        Transaction transaction = manager.begin(entry.lri().toString(), starts.apply(entry.lri()));
        changes.forEach(change -> add(transaction, change));
        return Optional.of(transaction);
    }

    private void add(Transaction transaction, Db2Change change) {
        transaction.add(veil.cover(change.writeTo(buffer.clear())), 0, change.undoKey());
    }

    /** The record that links them may come before the child's changes or after. */
    private void adopt(Work parent, long childId) {
        Work child = open.get(childId);
        if (parent.ids.contains(childId)) {
            return;
        }
        if (child != null) {
            parent.transaction.merge(child.transaction);
            parent.defines |= child.defines;
        }
        for (long id : child == null ? List.of(childId) : child.ids) {
            parent.ids.add(id);
            open.put(id, parent);
        }
    }

    private Work workOf(Db2LogRecord entry) {
        return open.computeIfAbsent(entry.header().transaction(), id -> {
            Work work = new Work(manager.begin(idOf(entry), starts.apply(entry.lri())));
            work.ids.add(id);
            return work;
        });
    }

    /** Only the parent's end counts. */
    private Optional<Transaction> end(Db2LogRecord entry) {
        Work work = open.get(entry.header().transaction());
        if (work == null || work.ids.get(0) != entry.header().transaction()) {
            return Optional.empty();
        }
        work.ids.forEach(open::remove);
        return Optional.of(work.transaction);
    }
}
