package dev.cistern.reader.db2.transaction;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.reader.db2.decode.Db2Change;
import dev.cistern.reader.db2.decode.Db2LogRecord;
import dev.cistern.reader.db2.decode.RowImage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins the records of one change: those of a row that lies outside its page, and the halves of a decomposed update. */
public final class SplitChangeJoiner {
    private @Nullable Db2Change pointer;
    private @Nullable Db2Change oldOverflow;
    private @Nullable Db2Change newOverflow;
    private @Nullable Db2Change firstHalf;

    /** Takes the change of a row, and returns the whole change if this completes one. */
    public Optional<Db2Change> accept(Db2Change change) {
        RowImage before = RowImage.of(change.before());
        RowImage after = RowImage.of(change.after());
        if (before.isInternal() || after.isInternal()) {
            return Optional.empty();
        }
        if (before.isPointer() || after.isPointer()) {
            pointer = only(pointer, change);
        } else if (change.kind() == Db2Change.Kind.DELETE && before.isOverflow()) {
            oldOverflow = only(oldOverflow, change);
        } else if (change.kind() == Db2Change.Kind.INSERT && after.isOverflow()) {
            newOverflow = only(newOverflow, change);
        } else {
            requireNone(pointer, oldOverflow, newOverflow);
            return joinHalves(change);
        }
        return resolve().flatMap(this::joinHalves);
    }

    /** Fails if a record still lacks its partner. */
    public void requireWhole() {
        requireNone(pointer, oldOverflow, newOverflow, firstHalf);
    }

    /** Puts the overflow rows in the places of their pointers, once all have come. */
    private Optional<Db2Change> resolve() {
        Db2Change home = pointer;
        if (home == null
                || RowImage.of(home.before()).isPointer() != (oldOverflow != null)
                || RowImage.of(home.after()).isPointer() != (newOverflow != null)) {
            return Optional.empty();
        }
        Db2Change former = requireNonNullElse(oldOverflow, home);
        Db2Change latter = requireNonNullElse(newOverflow, home);
        if (former.table() != home.table() || latter.table() != home.table()) {
            requireNone(home);
        }
        pointer = null;
        oldOverflow = null;
        newOverflow = null;
        boolean half = home.kind() != Db2Change.Kind.UPDATE
                && (home.decomposed() || former.decomposed() || latter.decomposed());
        return Optional.of(new Db2Change(
                home.kind(), home.lri(), home.table(), home.detail(), half, former.before(), latter.after()));
    }

    private Optional<Db2Change> joinHalves(Db2Change change) {
        Db2Change deleted = firstHalf;
        if (!change.decomposed()) {
            requireNone(deleted);
            return Optional.of(change);
        }
        if (change.kind() == Db2Change.Kind.DELETE) {
            firstHalf = only(deleted, change);
            return Optional.empty();
        }
        if (deleted == null) {
            throw unpaired(change);
        }
        firstHalf = null;
        // A row that moves to another partition has other ids there, so the caller compares the tables.
        return Optional.of(new Db2Change(
                Db2Change.Kind.UPDATE,
                change.lri(),
                change.table(),
                deleted.table(),
                true,
                deleted.before(),
                change.after()));
    }

    /** A copy that outlasts the buffer from which the change was read. */
    private static Db2Change only(@Nullable Db2Change held, Db2Change change) {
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
        return Db2LogRecord.malformed("The record at " + change.lri()
                + " is part of an overflow or a decomposed update, and the rest does not follow");
    }
}
