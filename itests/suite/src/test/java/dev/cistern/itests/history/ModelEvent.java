package dev.cistern.itests.history;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** An event in a {@link Model}. Events are emitted in the order in which a database would log them. */
public sealed interface ModelEvent {
    long transaction();

    /**
     * A change to one row. An insert has a null {@code before}, and a delete a null {@code after}.
     *
     * @param rowId the row's physical identity, which stays the same when its key changes
     */
    record Change(long transaction, ModelTable table, long rowId, List<Object> before, List<Object> after)
            implements ModelEvent {
        public String op() {
            return before == null ? "insert" : after == null ? "delete" : "update";
        }

        public boolean alters(int column) {
            return before == null || after == null || !Objects.deepEquals(before.get(column), after.get(column));
        }

        public Object key() {
            return (after == null ? before : after).get(0);
        }
    }

    /** The rollback of one change, to a savepoint or as part of its transaction's rollback. */
    record Undo(Change change) implements ModelEvent {
        @Override
        public long transaction() {
            return change.transaction();
        }
    }

    /** DDL on one table, in its own transaction. CREATE has a null {@code before}, and DROP a null {@code after}. */
    record Ddl(long transaction, ModelTable before, ModelTable after, boolean truncates) implements ModelEvent {
        public ModelTable table() {
            return after == null ? before : after;
        }

        public boolean renames() {
            return before != null && after != null && !before.name().equals(after.name());
        }

        /**
         * Renders the statement in a vendor's dialect, given its identifier quote, its type names, and the table
         * options that follow CREATE TABLE.
         */
        public String sql(char quote, Function<ModelTable.Column, String> types, String options) {
            UnaryOperator<String> name = text -> quote + text + quote;
            Function<ModelTable.Column, String> declared =
                    column -> name.apply(column.name()) + " " + types.apply(column);
            String table = name.apply(table().schema()) + "." + name.apply((before == null ? after : before).name());
            if (before == null) {
                return after.columns().stream()
                                .map(declared)
                                .collect(Collectors.joining(
                                        ", ",
                                        "CREATE TABLE " + table + " (",
                                        ", PRIMARY KEY ("
                                                + name.apply(
                                                        after.columns().get(0).name()) + "))"))
                        + options;
            }
            if (after == null || truncates) {
                return (truncates ? "TRUNCATE" : "DROP") + " TABLE " + table;
            }
            return "ALTER TABLE " + table
                    + (renames()
                            ? " RENAME TO " + name.apply(after.name())
                            : adds()
                                    ? " ADD "
                                            + declared.apply(after.columns()
                                                    .get(before.columns().size()))
                                    : " DROP COLUMN "
                                            + name.apply(before.columns().stream()
                                                    .filter(column ->
                                                            !after.columns().contains(column))
                                                    .findFirst()
                                                    .orElseThrow()
                                                    .name()));
        }

        public boolean adds() {
            return before != null
                    && after != null
                    && after.columns().size() > before.columns().size();
        }
    }

    /** A commit, with those of the transaction's changes and DDL that were not undone. */
    record Commit(long transaction, Instant time, List<ModelEvent> survivors) implements ModelEvent {}

    /** The end of a rolled-back transaction. An {@link Undo} for each of its changes comes first. */
    record Rollback(long transaction) implements ModelEvent {}
}
