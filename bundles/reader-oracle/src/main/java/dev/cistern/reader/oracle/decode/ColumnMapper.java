package dev.cistern.reader.oracle.decode;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableSchema;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleTable;
import dev.cistern.reader.oracle.schema.TableColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts the values of SQL_REDO in the places of a schema's columns, whether LogMiner gives names or numbers. */
final class ColumnMapper {
    /** A value, and whether it came without a dictionary. */
    record Value(RedoLiteral literal, boolean numbered) {}

    static final String REMEDY =
            "Go on after a gap with cdc:reposition to now, which reads the catalogue anew, or exclude the table";

    private static final int LEFT_OUT = -1;

    private final OracleTable table;
    private final Supplier<TableColumns> today;
    private final List<OracleColumn> columns = new ArrayList<>();
    private final Map<String, Integer> byName = new HashMap<>();
    private final Map<String, Integer> byNumber = new HashMap<>();

    ColumnMapper(OracleTable table, TableSchema schema, Supplier<TableColumns> today) {
        this.table = table;
        this.today = today;
        Set<String> wanted = schema.columns().stream().map(Column::name).collect(Collectors.toSet());
        for (OracleColumn column : table.shape().columns()) {
            int place = column.isShown() && wanted.contains(column.name()) ? columns.size() : LEFT_OUT;
            if (place != LEFT_OUT) {
                columns.add(column);
            }
            byName.put(column.name(), place);
            if (column.isStored()) {
                byNumber.put("COL " + (byNumber.size() + 1), place);
            }
        }
    }

    /** Those of the schema, in its order. */
    List<OracleColumn> columns() {
        return columns;
    }

    /** By column; null where the statement has no value. */
    @Nullable
    Value[] place(Map<String, RedoLiteral> values, RedoRow row, boolean inserted) {
        @Nullable Value[] placed = new Value[columns.size()];
        int numbers = 0;
        for (Map.Entry<String, RedoLiteral> value : values.entrySet()) {
            Integer place = byName.get(value.getKey());
            boolean numbered = place == null && value.getKey().startsWith("COL ");
            if (numbered) {
                place = numberedPlace(value.getKey(), row);
                numbers++;
            } else if (place == null) {
                place = renamedPlace(value.getKey());
            }
            if (place != LEFT_OUT) {
                placed[place] = new Value(value.getValue(), numbered);
            }
        }
        // Nulls at the end of a row are not stored, so without a dictionary they do not show.
        for (int number = numbers + 1; inserted && numbers > 0 && number <= byNumber.size(); number++) {
            int place = requireNonNull(byNumber.get("COL " + number));
            if (place != LEFT_OUT && placed[place] == null) {
                placed[place] = new Value(RedoLiteral.NULL, true);
            }
        }
        return placed;
    }

    private int numberedPlace(String label, RedoRow row) {
        TableColumns shape = table.shape();
        if (!shape.numbered() || (row.scn() <= shape.readAt() && row.time() <= shape.since())) {
            throw CisternException.fatal(
                    "The table was altered after this row, and its columns at that time are not known", REMEDY);
        }
        Integer place = byNumber.get(label);
        if (place == null) {
            throw CisternException.fatal(
                    "The row has a " + label + ", but the table had " + byNumber.size() + " columns", REMEDY);
        }
        return place;
    }

    /** LogMiner gives today's names as long as the table's layout has not changed. */
    private int renamedPlace(String name) {
        List<OracleColumn> then = table.shape().stored();
        List<OracleColumn> now = today.get().stored();
        int index = now.stream().map(OracleColumn::name).toList().indexOf(name);
        if (index < 0
                || now.size() != then.size()
                || now.get(index).type().kind() != then.get(index).type().kind()) {
            throw CisternException.fatal("The row has a column " + name + " that the table did not have", REMEDY);
        }
        int place = requireNonNull(byNumber.get("COL " + (index + 1)));
        byName.put(name, place);
        return place;
    }
}
