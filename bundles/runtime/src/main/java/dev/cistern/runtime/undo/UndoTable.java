package dev.cistern.runtime.undo;

import dev.cistern.api.bytes.Hashes;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.undo.LiveTable;
import dev.cistern.api.undo.LiveTable.ColumnKind;
import dev.cistern.api.undo.ReferentialConstraint;
import dev.cistern.api.undo.UndoDialect;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A definition from the log, joined with what the source's catalogue says of its table now. */
final class UndoTable {
    final TableDefinition definition;
    final List<Link> asParent = new ArrayList<>();
    final List<Link> asChild = new ArrayList<>();

    /** The columns that a statement can set. */
    final BitSet writable = new BitSet();

    final BitSet setOnUpdate = new BitSet();
    final BitSet insertOnly = new BitSet();

    /** The columns by which a statement finds a row: its key, or else all writable ones. */
    final BitSet identity = new BitSet();

    /** The identity, and the columns of foreign keys. */
    final BitSet linked = new BitSet();

    private final @Nullable LiveTable live;
    private final long seed;
    private final Optional<String> hiddenColumn;

    UndoTable(TableDefinition definition, @Nullable LiveTable live, UndoDialect dialect) {
        this.definition = definition;
        this.live = live;
        seed = Hashes.of(0, id().toString());
        Map<String, ColumnKind> kinds = live == null ? Map.of() : live.columns();
        for (int column = 0; column < definition.columns().size(); column++) {
            ColumnKind kind = kinds.get(name(column));
            writable.set(column, kind != ColumnKind.GENERATED);
            setOnUpdate.set(column, kind == ColumnKind.SET_ON_UPDATE);
            insertOnly.set(column, kind == ColumnKind.INSERT_ONLY);
            identity.set(column, hasKey() ? definition.key().contains(column) : writable.get(column));
        }
        hiddenColumn = kinds.entrySet().stream()
                .filter(column -> column.getValue() != ColumnKind.GENERATED && definition.indexOf(column.getKey()) < 0)
                .map(Map.Entry::getKey)
                .findFirst();
        for (ReferentialConstraint key : live == null ? List.<ReferentialConstraint>of() : live.foreignKeys()) {
            if (key.parent().equals(id())) {
                asParent.add(Link.of(key, Link.End.PARENT, definition, dialect));
            }
            if (key.child().equals(id())) {
                asChild.add(Link.of(key, Link.End.CHILD, definition, dialect));
            }
        }
        linked.or(identity);
        Stream.concat(asParent.stream(), asChild.stream())
                .flatMap(link -> link.columns().stream())
                .filter(column -> column >= 0)
                .forEach(linked::set);
    }

    TableId id() {
        return definition.id();
    }

    boolean hasKey() {
        return !definition.key().isEmpty();
    }

    boolean hasHiddenColumn() {
        return hiddenColumn.isPresent();
    }

    Column column(int index) {
        return definition.columns().get(index);
    }

    String name(int column) {
        return column(column).name();
    }

    /** Hashes a row's identity; 0 if there is no row. */
    long idOf(@Nullable Row row) {
        if (row == null) {
            return 0;
        }
        long hash = seed;
        for (int column = identity.nextSetBit(0); column >= 0; column = identity.nextSetBit(column + 1)) {
            hash = row.isNull(column)
                    ? Hashes.of(hash, -1)
                    : Hashes.of(hash, row.array(), row.offset(column), row.length(column));
        }
        return hash;
    }

    /** Whether another definition has the same columns, with the same encodings, and the same key. */
    boolean hasColumnsOf(TableDefinition other) {
        return definition.key().equals(other.key())
                && other.columns().size() == definition.columns().size()
                && IntStream.range(0, other.columns().size())
                        .allMatch(i -> other.columns().get(i).name().equals(name(i))
                                && other.columns().get(i).type() == column(i).type());
    }

    /** Refuses a change with this op unless the table in the source can take its reverse. */
    void requireReversible(Op op) {
        if (live == null) {
            throw UndoRequest.refusal(
                    id(), "the source no longer has that table, or the store's account cannot see it");
        }
        if (live.obstacle() != null) {
            throw UndoRequest.refusal(id(), "it " + live.obstacle());
        }
        for (Column column : definition.columns()) {
            if (!live.columns().containsKey(column.name())) {
                throw UndoRequest.refusal(id(), "the source no longer has its column " + column.name());
            }
            if (column.isMasked()) {
                throw UndoRequest.refusal(id(), "the log has only hashes of its masked column " + column.name());
            }
        }
        // Deleting an inserted row needs only its key, and the values that other rows may refer to.
        boolean needsAll = op != Op.INSERT
                || !hasKey()
                || asParent.stream().anyMatch(link -> link.columns().contains(-1));
        if (needsAll && hiddenColumn.isPresent()) {
            throw UndoRequest.refusal(
                    id(), "the log lacks its column " + hiddenColumn.get() + ", which is hidden or was added since");
        }
    }
}
