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

/**
 * Detects that a write matched the wrong row of a user's table, because the key's collation ignores case, accents or
 * padding.
 */
final class KeyCollisionCheck {
    private static final int ROWS_PER_QUERY = 128;

    private KeyCollisionCheck() {}

    /** Checks that each row that was just upserted is stored under exactly its own key. */
    static void requireNoCollision(
            TargetConnection connection, Dialect dialect, TableBinding binding, List<List<Object>> images)
            throws SQLException {
        if (binding.userCollatedKey.isEmpty()) {
            return;
        }
        String rowCondition = Stream.concat(
                        binding.keyNames().stream().map(name -> dialect.quote(name) + " = ?"),
                        binding.userCollatedKey.stream()
                                .map(binding.columns::get)
                                .map(dialect::binaryEqualTo))
                .collect(Collectors.joining(" AND "));
        for (int from = 0; from < images.size(); from += ROWS_PER_QUERY) {
            List<List<Object>> chunk = images.subList(from, Math.min(images.size(), from + ROWS_PER_QUERY));
            List<Object> values = new ArrayList<>();
            for (List<Object> image : chunk) {
                values.addAll(binding.keyOf(image));
                binding.userCollatedKey.forEach(
                        index -> values.add(asStored(binding.columns.get(index), image.get(index))));
            }
            String query = "SELECT 1 FROM " + dialect.quote(binding.table.name()) + " WHERE "
                    + String.join(" OR ", Collections.nCopies(chunk.size(), rowCondition));
            if (connection.query(query, row -> true, values.toArray()).size() < chunk.size()) {
                throw new SQLDataException("The key's collation holds this row equal to another one", "22000");
            }
        }
    }

    private static Object asStored(TargetColumn column, Object value) {
        return column.type().matches("char(acter)?\\(.*") ? value.toString().stripTrailing() : value;
    }
}
