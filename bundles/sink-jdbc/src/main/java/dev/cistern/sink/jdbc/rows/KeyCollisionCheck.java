package dev.cistern.sink.jdbc.rows;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Notices that a user's table has taken a row for another, because its key ignores case, accents or padding. */
final class KeyCollisionCheck {
    private static final int ROWS_PER_QUERY = 128;

    private KeyCollisionCheck() {}

    /** Call it after rows have been written over those that were there. */
    static void require(TargetConnection link, TableBinding copy, List<List<Object>> images) throws SQLException {
        if (copy.foreignTextKey.isEmpty()) {
            return;
        }
        Dialect dialect = link.dialect();
        String one = Stream.concat(
                        copy.keyNames().stream().map(name -> dialect.quote(name) + " = ?"),
                        copy.foreignTextKey.stream().map(copy.columns::get).map(dialect::spelledAs))
                .collect(Collectors.joining(" AND "));
        for (int from = 0; from < images.size(); from += ROWS_PER_QUERY) {
            List<List<Object>> some = images.subList(from, Math.min(images.size(), from + ROWS_PER_QUERY));
            List<Object> values = new ArrayList<>();
            for (List<Object> image : some) {
                values.addAll(copy.keyOf(image));
                copy.foreignTextKey.forEach(index -> values.add(asStored(copy.columns.get(index), image.get(index))));
            }
            String query = "SELECT 1 FROM " + dialect.quote(copy.table.name()) + " WHERE "
                    + String.join(" OR ", Collections.nCopies(some.size(), one));
            if (link.query(query, row -> true, values.toArray()).size() < some.size()) {
                throw new SQLDataException("The key's collation holds this row equal to another one", "22000");
            }
        }
    }

    private static Object asStored(TargetColumn column, Object value) {
        return column.type().matches("char(acter)?\\(.*") ? value.toString().stripTrailing() : value;
    }
}
