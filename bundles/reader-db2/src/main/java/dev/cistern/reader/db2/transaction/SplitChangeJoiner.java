package dev.cistern.reader.db2.transaction;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.reader.db2.decode.RowImage;
import dev.cistern.reader.db2.log.Db2Change;
import dev.cistern.reader.db2.log.Db2Change.Kind;
import dev.cistern.reader.db2.log.Db2LogRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Joins row changes that Db2 splits over several log records: a pointer record with its overflow records, and the
 * delete and the insert of a decomposed update. The parts must be adjacent within their transaction. Not thread-safe.
 */
public final class SplitChangeJoiner {
    private @Nullable Db2Change pointer;
    private @Nullable Db2Change oldOverflow;
    private @Nullable Db2Change newOverflow;
    private @Nullable Db2Change deleteHalf;

    /**
     * Accepts a row change. Returns the complete change, or empty if parts are still missing or the row is internal.
     */
    public Optional<Db2Change> accept(Db2Change change) {
        RowImage before = new RowImage(change.before());
        RowImage after = new RowImage(change.after());
        if (before.isInternal() || after.isInternal()) {
            return Optional.empty();
        }
        if (before.isPointer() || after.isPointer()) {
            pointer = copyIfNoneHeld(pointer, change);
        } else if (change.kind() == Kind.DELETE && before.isOverflow()) {
            oldOverflow = copyIfNoneHeld(oldOverflow, change);
        } else if (change.kind() == Kind.INSERT && after.isOverflow()) {
            newOverflow = copyIfNoneHeld(newOverflow, change);
        } else {
            requireNone(pointer, oldOverflow, newOverflow);
            return joinHalves(change);
        }
        return joinOverflow().flatMap(this::joinHalves);
    }

    /** Throws if a split change still lacks a part. */
    public void requireComplete() {
        requireNone(pointer, oldOverflow, newOverflow, deleteHalf);
    }

    /** Replaces the pointer images with the overflow rows, once all of those rows have arrived. */
    private Optional<Db2Change> joinOverflow() {
        Db2Change home = pointer;
        if (home == null
                || new RowImage(home.before()).isPointer() != (oldOverflow != null)
                || new RowImage(home.after()).isPointer() != (newOverflow != null)) {
            return Optional.empty();
        }
        Db2Change oldRow = requireNonNullElse(oldOverflow, home);
        Db2Change newRow = requireNonNullElse(newOverflow, home);
        if (oldRow.tableIds() != home.tableIds() || newRow.tableIds() != home.tableIds()) {
            requireNone(home);
        }
        pointer = null;
        oldOverflow = null;
        newOverflow = null;
        boolean half = home.kind() != Kind.UPDATE && (home.decomposed() || oldRow.decomposed() || newRow.decomposed());
        return Optional.of(new Db2Change(
                home.kind(), home.lri(), home.tableIds(), home.detail(), half, oldRow.before(), newRow.after()));
    }

    private Optional<Db2Change> joinHalves(Db2Change change) {
        Db2Change deleted = deleteHalf;
        if (!change.decomposed()) {
            requireNone(deleted);
            return Optional.of(change);
        }
        if (change.kind() == Kind.DELETE) {
            deleteHalf = copyIfNoneHeld(deleted, change);
            return Optional.empty();
        }
        if (deleted == null) {
            throw unpaired(change);
        }
        deleteHalf = null;
        // A row that moves to another partition has other ids there. So the delete's ids go into the detail, and the
        // caller checks that both halves belong to one table.
        int oldIds = deleted.tableIds();
        return Optional.of(new Db2Change(
                Kind.UPDATE, change.lri(), change.tableIds(), oldIds, true, deleted.before(), change.after()));
    }

    /** Checks that no such part is held yet, and returns a copy that stays valid when the change's buffer is reused. */
    private static Db2Change copyIfNoneHeld(@Nullable Db2Change held, Db2Change change) {
        requireNone(held);
        return Db2Change.read(new ByteReader(change.writeTo(new ByteWriter()).toByteArray()));
    }

    private static void requireNone(@Nullable Db2Change... held) {
        for (Db2Change change : held) {
            if (change != null) {
                throw unpaired(change);
            }
        }
    }

    static CisternException unpaired(Db2Change change) {
        return Db2LogRecord.malformed("The log record at " + change.lri()
                + " is part of an overflow or a decomposed update, and the rest does not follow");
    }
}
