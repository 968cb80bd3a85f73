package dev.cistern.formats.canal;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.formats.DeclaredTypes;
import dev.cistern.formats.JsonColumns;
import java.sql.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the member {@code sqlType}, which maps each column to its {@link Types} constant. */
final class SqlTypes {
    /** Canal reports the next wider type for an unsigned value that exceeds the signed type's maximum. */
    private record Widening(long signedMax, int type) {}

    private static final Map<String, Widening> WIDENINGS = Map.of(
            "tinyint", new Widening(Byte.MAX_VALUE, Types.SMALLINT),
            "smallint", new Widening(Short.MAX_VALUE, Types.INTEGER),
            "int", new Widening(Integer.MAX_VALUE, Types.BIGINT),
            "bigint", new Widening(Long.MAX_VALUE, Types.DECIMAL));

    private final JsonColumns all;
    private final int[] types;
    private final Map<Integer, Widening> unsigned = new HashMap<>();

    SqlTypes(TableDefinition table) {
        all = JsonColumns.all(table);
        List<Column> columns = table.columns();
        types = columns.stream()
                .mapToInt(column -> typeOf(column, table.id().schema() == null))
                .toArray();
        for (int i = 0; i < types.length; i++) {
            Widening widening = WIDENINGS.get(DeclaredTypes.nameOf(columns.get(i)));
            if (widening != null && DeclaredTypes.isUnsigned(columns.get(i))) {
                unsigned.put(i, widening);
            }
        }
    }

    void put(Row row, ByteWriter out) {
        all.putWhere(column -> true, row, this::putType, out);
    }

    private void putType(Row row, int column, ByteWriter out) {
        Widening widening = unsigned.get(column);
        out.putDecimal(
                widening != null && Long.compareUnsigned(row.integer(column), widening.signedMax) > 0
                        ? widening.type
                        : types[column]);
    }

    private static int typeOf(Column column, boolean mySql) {
        String name = DeclaredTypes.nameOf(column);
        return switch (column.type()) {
            case BOOLEAN -> Types.BOOLEAN;
            case INTEGER, UNSIGNED ->
                switch (name) {
                    case "tinyint" -> Types.TINYINT;
                    case "smallint" -> Types.SMALLINT;
                    case "mediumint", "int", "integer" -> Types.INTEGER;
                    case "year" -> Types.VARCHAR;
                    default -> Types.BIGINT;
                };
            case BITS, SET -> Types.BIT;
            case ENUM -> mySql ? Types.INTEGER : Types.VARCHAR;
            case FLOAT -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case DECIMAL -> Types.DECIMAL;
            case TEXT -> name.endsWith("text") ? Types.CLOB : name.matches("char(acter)?") ? Types.CHAR : Types.VARCHAR;
            case JSON, XML, ARRAY -> Types.VARCHAR;
            case BINARY, GEOMETRY -> Types.BLOB;
            case DATE -> Types.DATE;
            case TIME -> Types.TIME;
            case DATETIME, INSTANT -> Types.TIMESTAMP;
        };
    }
}
