package dev.cistern.sink.jdbc.rows;

import dev.cistern.api.model.Op;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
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

/** Applies one change by itself. It needs no index in the target, and names the row that the target refuses. */
final class SingleRowWriter {
    /** SQL with its parameters. */
    private record Clause(String sql, List<Object> values) {}

    private final TargetConnection link;
    private final Dialect dialect;
    private final SinkContext delivery;

    SingleRowWriter(TargetConnection link, SinkContext delivery) {
        this.link = link;
        this.dialect = link.dialect();
        this.delivery = delivery;
    }

    static String placeholders(int count) {
        return "(" + String.join(",", Collections.nCopies(count, "?")) + ")";
    }

    void apply(RowChange change) throws SQLException {
        try {
            if (change.op == Op.DELETE) {
                delete(change.copy, rowOf(change.copy, change.before));
            } else if (change.copy.key.isEmpty()) {
                applyWithoutKey(change);
            } else if (!change.changesKey() || !move(change)) {
                put(change, change.after);
            }
        } catch (SQLException e) {
            if (!link.failures().blamesStatement(e)) {
                throw e;
            }
            throw new TargetMismatchException(
                            link.failures().said(e),
                            "Change " + change.copy.table.name()
                                    + " in the target so that it takes the row, such as by making the column text, and start the sink")
                    .refusal(change.offset, change.row());
        }
    }

    /** Gives the row with the image's key the image's values, and makes the row if it is not there. */
    void put(RowChange change, List<Object> image) throws SQLException {
        TableBinding copy = change.copy;
        if (!update(copy, image, index -> !copy.key.contains(index), rowOf(copy, image))) {
            insert(change, image);
        } else {
            KeyCollisionCheck.require(link, copy, List.of(image));
        }
    }

    private void applyWithoutKey(RowChange change) throws SQLException {
        if (change.op != Op.UPDATE
                || !update(change.copy, change.after, index -> true, rowOf(change.copy, change.before))) {
            insert(change, change.after);
        }
    }

    /** Changes the key of a row that is there, which keeps the values that the source did not send. */
    private boolean move(RowChange change) throws SQLException {
        TableBinding copy = change.copy;
        Clause former = rowOf(copy, change.before);
        if (!exists(copy, former)) {
            return false;
        }
        // A replay finds the new key taken. The target may also hold both keys equal.
        Clause next = rowOf(copy, change.after);
        delete(copy, new Clause(next.sql + " AND NOT (" + former.sql + ")", concat(next.values, former.values)));
        return update(copy, change.after, index -> true, former);
    }

    private boolean update(TableBinding copy, List<Object> image, IntPredicate wanted, Clause row) throws SQLException {
        List<Integer> known = known(image, wanted);
        if (known.isEmpty()) {
            return exists(copy, row);
        }
        String assignments = known.stream()
                .map(index -> dialect.quote(copy.columns.get(index).name()) + " = ?")
                .collect(Collectors.joining(", "));
        return link.update(
                        "UPDATE " + dialect.quote(copy.table.name()) + " SET " + assignments + " WHERE " + row.sql,
                        concat(known.stream().map(image::get).toList(), row.values))
                > 0;
    }

    /** An insert leaves what the source did not log to the target's defaults. An update would have to invent it. */
    private void insert(RowChange change, List<Object> image) throws SQLException {
        TableBinding copy = change.copy;
        List<Integer> known = known(image, index -> true);
        if (known.size() < image.size()) {
            boolean skipped = change.op == Op.UPDATE;
            delivery.warn(
                    "incomplete " + copy.source(),
                    "At offset " + change.offset + " the source logged only a part of " + change.row()
                            + (skipped
                                    ? ", which the copy lacks, so it was left out."
                                    : ", so the copy lacks the rest."));
            if (skipped) {
                return;
            }
        }
        link.update(
                dialect.insertInto(
                                copy.table.name(),
                                known.stream().map(copy.names()::get).toList())
                        + placeholders(known.size()),
                known.stream().map(image::get).toList());
    }

    private void delete(TableBinding copy, Clause row) throws SQLException {
        link.update("DELETE FROM " + dialect.quote(copy.table.name()) + " WHERE " + row.sql, row.values);
    }

    private boolean exists(TableBinding copy, Clause row) throws SQLException {
        return !link.query(
                        "SELECT 1 FROM " + dialect.quote(copy.table.name()) + " WHERE " + row.sql,
                        found -> true,
                        row.values.toArray())
                .isEmpty();
    }

    /** The row with an image's key. Without a key, one of the rows that equal the image. */
    private Clause rowOf(TableBinding copy, List<Object> image) {
        StringJoiner condition = new StringJoiner(" AND ");
        List<Object> values = new ArrayList<>();
        for (int index : copy.key.isEmpty() ? known(image, any -> true) : copy.key) {
            TargetColumn column = copy.columns.get(index);
            if (image.get(index) == TargetValues.NULL) {
                condition.add(dialect.quote(column.name()) + " IS NULL");
            } else {
                condition.add(copy.key.isEmpty() ? dialect.equalTo(column) : dialect.quote(column.name()) + " = ?");
                values.add(image.get(index));
            }
        }
        return new Clause(
                copy.key.isEmpty() ? dialect.oneRow(copy.table.name(), condition.toString()) : condition.toString(),
                values);
    }

    private static List<Integer> known(List<Object> image, IntPredicate wanted) {
        return IntStream.range(0, image.size())
                .filter(index -> image.get(index) != TargetValues.UNKNOWN && wanted.test(index))
                .boxed()
                .toList();
    }

    private static List<Object> concat(List<Object> first, List<Object> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
