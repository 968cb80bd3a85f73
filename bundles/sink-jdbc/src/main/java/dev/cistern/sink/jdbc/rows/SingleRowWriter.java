package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.Op;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies changes one at a time. Unlike a bulk write, this needs no index in the target, and an error names the row
 * that the target refused.
 */
record SingleRowWriter(TargetConnection connection, Dialect dialect, SinkContext context) {
    /** SQL with its parameters. */
    private record Clause(String sql, List<Object> values) {}

    static String placeholders(int count) {
        return "(" + String.join(",", Collections.nCopies(count, "?")) + ")";
    }

    void apply(RowChange change) throws SQLException {
        try {
            if (change.op == Op.DELETE) {
                delete(change.binding, conditionFor(change.binding, change.before));
            } else if (change.binding.key.isEmpty()) {
                applyWithoutKey(change);
            } else if (!change.changesKey() || !updateKey(change)) {
                upsert(change, change.after);
            }
        } catch (SQLException e) {
            if (!connection.errors().isCausedByStatement(e)) {
                throw e;
            }
            throw change.refusal(connection.errors().serverMessage(e));
        }
    }

    /** Updates the row that has the image's key, or inserts the row if it is missing. */
    void upsert(RowChange change, List<Object> image) throws SQLException {
        TableBinding binding = change.binding;
        if (!update(binding, image, index -> !binding.key.contains(index), conditionFor(binding, image))) {
            insert(change, image);
        } else {
            KeyCollisionCheck.requireNoCollision(connection, dialect, binding, List.of(image));
        }
    }

    private void applyWithoutKey(RowChange change) throws SQLException {
        if (change.op != Op.UPDATE
                || !update(change.binding, change.after, index -> true, conditionFor(change.binding, change.before))) {
            insert(change, change.after);
        }
    }

    /**
     * Changes a row's key with an UPDATE, which keeps the values that the source did not log. Returns false if the row
     * is missing.
     */
    private boolean updateKey(RowChange change) throws SQLException {
        TableBinding binding = change.binding;
        Clause previous = conditionFor(binding, change.before);
        if (!exists(binding, previous)) {
            return false;
        }
        // In a replay the new key already exists, so delete that row. The target's collation may treat both keys as
        // equal, so never delete the row that is being updated.
        Clause next = conditionFor(binding, change.after);
        delete(binding, new Clause(next.sql + " AND NOT (" + previous.sql + ")", concat(next.values, previous.values)));
        return update(binding, change.after, index -> true, previous);
    }

    private boolean update(TableBinding binding, List<Object> image, IntPredicate wanted, Clause row)
            throws SQLException {
        List<Integer> known = knownColumns(image, wanted);
        if (known.isEmpty()) {
            return exists(binding, row);
        }
        String assignments = known.stream()
                .map(index -> dialect.quote(binding.columns.get(index).name()) + " = ?")
                .collect(Collectors.joining(", "));
        String sql = "UPDATE " + dialect.quote(binding.table.name()) + " SET " + assignments + " WHERE " + row.sql;
        return connection.update(sql, concat(known.stream().map(image::get).toList(), row.values)) > 0;
    }

    /**
     * Inserts a missing row. If the image is partial, a source insert leaves the unknown columns to the target's
     * defaults. A source update is skipped instead, because defaults would be wrong values.
     */
    private void insert(RowChange change, List<Object> image) throws SQLException {
        TableBinding binding = change.binding;
        List<Integer> known = knownColumns(image, index -> true);
        if (known.size() < image.size()) {
            boolean skipped = change.op == Op.UPDATE;
            context.warn(
                    "incomplete " + binding.source(),
                    "At offset " + change.offset + " the source logged only a part of " + change.describeRow()
                            + (skipped
                                    ? ", which the copy lacks, so it was left out."
                                    : ", so the copy lacks the rest."));
            if (skipped) {
                return;
            }
        }
        List<String> names = known.stream().map(binding.names()::get).toList();
        String sql = dialect.insertInto(binding.table.name(), names) + placeholders(known.size());
        connection.update(sql, known.stream().map(image::get).toList());
    }

    private void delete(TableBinding binding, Clause row) throws SQLException {
        connection.update("DELETE FROM " + dialect.quote(binding.table.name()) + " WHERE " + row.sql, row.values);
    }

    private boolean exists(TableBinding binding, Clause row) throws SQLException {
        return connection.exists(
                "SELECT 1 FROM " + dialect.quote(binding.table.name()) + " WHERE " + row.sql, row.values.toArray());
    }

    /**
     * The condition for the row with the image's key. Without a key, it selects one of the rows that equal the image.
     */
    private Clause conditionFor(TableBinding binding, List<Object> image) {
        StringJoiner condition = new StringJoiner(" AND ");
        List<Object> values = new ArrayList<>();
        for (int index : binding.key.isEmpty() ? knownColumns(image, any -> true) : binding.key) {
            TargetColumn column = binding.columns.get(index);
            if (image.get(index) == TargetValues.NULL) {
                condition.add(dialect.quote(column.name()) + " IS NULL");
            } else {
                condition.add(binding.key.isEmpty() ? dialect.equalTo(column) : dialect.quote(column.name()) + " = ?");
                values.add(image.get(index));
            }
        }
        String sql = condition.toString();
        return new Clause(binding.key.isEmpty() ? dialect.limitToOneRow(binding.table.name(), sql) : sql, values);
    }

    private static List<Integer> knownColumns(List<Object> image, IntPredicate wanted) {
        return IntStream.range(0, image.size())
                .filter(index -> image.get(index) != TargetValues.UNKNOWN && wanted.test(index))
                .boxed()
                .toList();
    }

    private static List<Object> concat(List<Object> first, List<Object> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
