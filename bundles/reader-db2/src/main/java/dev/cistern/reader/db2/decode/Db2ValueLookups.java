package dev.cistern.reader.db2.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.support.snapshot.ScannedColumn;
import dev.cistern.support.sql.SqlTokens;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Reads values that the log lacks from the source table. Db2 has no flashback query, so the result is the current
 * value, which may be newer than the change.
 */
public record Db2ValueLookups(JdbcSession session) {
    /** The sqlcodes for a table or a column that no longer exists. */
    private static final Set<Integer> UNDEFINED_OBJECT = Set.of(-204, -206);

    /** Returns, by column index, an action that writes the column's cell. The map is empty if the row is gone. */
    Map<Integer, Consumer<CellWriter>> read(Db2Table table, List<Integer> columns, Row key) {
        List<Db2Column> keyColumns =
                table.key().stream().map(table.columns()::get).toList();
        List<ScannedColumn> selected = columns.stream()
                .map(index -> SelectedValues.scanned(table.id(), table.columns().get(index)))
                .toList();
        String query = selected.stream()
                        .map(ScannedColumn::expression)
                        .collect(Collectors.joining(", ", "SELECT ", " FROM " + SqlTokens.quote(table.id())))
                + keyColumns.stream()
                        .map(column -> SqlTokens.quote(column.name()) + " = ?")
                        .collect(Collectors.joining(" AND ", " WHERE ", " FOR READ ONLY WITH CS"));
        Map<Integer, Consumer<CellWriter>> values = new HashMap<>();
        JdbcSession.RowConsumer readValues = row -> {
            for (int i = 0; i < columns.size(); i++) {
                ByteWriter value = new ByteWriter();
                selected.get(i).reader().read(row, i + 1, new CellWriter(value));
                values.put(
                        columns.get(i),
                        cells -> cells.copy(Row.of(value.toByteArray())).fetched());
            }
        };
        Object[] parameters = new Object[key.size()];
        Arrays.setAll(parameters, i -> SelectedValues.toParameter(keyColumns.get(i), key, i));
        try {
            session.forEachRow(query, readValues, parameters);
        } catch (CisternException e) {
            if (!UNDEFINED_OBJECT.contains(JdbcSession.errorCode(e))) {
                throw e;
            }
        }
        return values;
    }
}
