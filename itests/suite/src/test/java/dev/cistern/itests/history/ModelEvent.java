package dev.cistern.itests.history;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** What happens in a {@link Model}, in the order in which a database would log it. */
public sealed interface ModelEvent {
    long transaction();

    /**
     * A row's change. An insert has no {@code before}, and a delete no {@code after}.
     *
     * @param row the row's place, which it keeps when its key changes
     */
    record Change(long transaction, ModelTable table, long row, List<Object> before, List<Object> after)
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

    /** A change is rolled back, alone or with its whole transaction. */
    record Undo(Change change) implements ModelEvent {
        @Override
        public long transaction() {
            return change.transaction();
        }
    }

    /** DDL on one table, alone in its transaction. A new table has no {@code before}, and a dropped one no {@code after}. */
    record Ddl(long transaction, ModelTable before, ModelTable after, boolean truncates) implements ModelEvent {
        public ModelTable table() {
            return after == null ? before : after;
        }

        public boolean renames() {
            return before != null && after != null && !before.name().equals(after.name());
        }

        /** The statement, in a dialect that differs only in its quotes, its types and what ends a CREATE. */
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

    /** A transaction commits, with the changes and DDL that were not undone. */
    record Commit(long transaction, Instant time, List<ModelEvent> survivors) implements ModelEvent {}

    /** A transaction ends after all of it was undone. */
    record Rollback(long transaction) implements ModelEvent {}
}
