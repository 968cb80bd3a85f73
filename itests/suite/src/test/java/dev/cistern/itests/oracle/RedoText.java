package dev.cistern.itests.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.history.ModelTable;
import java.math.BigDecimal;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Renders SQL_REDO as LogMiner does.
 *
 * @param named whether the current dictionary still matches the row. If not, columns are numbered and values are raw.
 */
record RedoText(ModelTable table, String name, boolean named) {
    static String type(ModelTable.Column column) {
        return switch (column.type()) {
            case Types.INTEGER -> "NUMBER(10)";
            case Types.DECIMAL, Types.NUMERIC -> "NUMBER(" + column.length() + "," + column.scale() + ")";
            case Types.VARCHAR -> "VARCHAR2(" + column.length() + ")";
            case Types.DOUBLE -> "BINARY_DOUBLE";
            case Types.TIMESTAMP -> "TIMESTAMP(6)";
            case Types.VARBINARY -> "RAW(" + column.length() + ")";
            default -> "CLOB";
        };
    }

    String insert(List<Object> row) {
        return "insert into " + name + all().mapToObj(this::column).collect(Collectors.joining(",", "(", ") values "))
                + all().mapToObj(i -> isLarge(i) ? empty() : value(row.get(i)))
                        .collect(Collectors.joining(",", "(", ")"));
    }

    /** Renders an update. A LOB column is set to an empty LOB, unless it is the only column that changes. */
    String update(List<Integer> columns, List<Object> row, List<Object> where) {
        return "update " + name + " set "
                + columns.stream()
                        .map(i -> column(i) + " = " + (isLarge(i) && columns.size() > 1 ? empty() : value(row.get(i))))
                        .collect(Collectors.joining(", "))
                + where(where);
    }

    String delete(List<Object> row) {
        return "delete from " + name + where(row);
    }

    String locator(int column, List<Object> row) {
        return "DECLARE \n loc_c CLOB; \n buf_c VARCHAR2(6174); \nBEGIN\n select " + column(column)
                + " into loc_c from " + name + where(row) + " for update;";
    }

    String write(String piece, long offset) {
        return "\n buf_c := " + value(piece) + "; \n dbms_lob.write(loc_c, " + piece.codePointCount(0, piece.length())
                + ", " + offset + ", buf_c);";
    }

    private String where(List<Object> row) {
        return row == null
                ? ""
                : all().filter(i -> !isLarge(i))
                        .mapToObj(i -> column(i) + (row.get(i) == null ? " IS NULL" : " = " + value(row.get(i))))
                        .collect(Collectors.joining(" and ", " where ", ""));
    }

    private IntStream all() {
        return IntStream.range(0, table.columns().size());
    }

    private boolean isLarge(int column) {
        return table.columns().get(column).isLarge();
    }

    private String column(int index) {
        return '"' + (named ? table.columns().get(index).name() : "COL " + (index + 1)) + '"';
    }

    private String empty() {
        return named ? "EMPTY_CLOB()" : "HEXTORAW('')";
    }

    private String value(Object value) {
        if (value == null) {
            return "NULL";
        } else if (!named || value instanceof byte[]) {
            return "HEXTORAW('" + HexFormat.of().formatHex(raw(value)) + "')";
        } else if (value instanceof LocalDateTime time) {
            return "TO_TIMESTAMP('" + time.format(DateTimeFormatter.ofPattern(" uuuu-MM-dd HH:mm:ss.SSSSSSSSS")) + "')";
        } else if (value instanceof BigDecimal number) {
            return "'" + number.stripTrailingZeros().toPlainString().replaceFirst("^(-?)0\\.", "$1.") + "'";
        }
        return "'" + value.toString().replace("'", "''") + "'";
    }

    /**
     * Encodes a value's internal form with Oracle's own driver, so that the test does not share the reader's
     * assumptions.
     */
    private static byte[] raw(Object value) {
        return Await.unchecked(() -> {
            if (value instanceof Double number) {
                return new oracle.sql.BINARY_DOUBLE(number).getBytes();
            } else if (value instanceof Number number) {
                return new oracle.sql.NUMBER(new BigDecimal(number.toString())).getBytes();
            } else if (value instanceof LocalDateTime time) {
                return new oracle.sql.TIMESTAMP(time).getBytes();
            }
            return value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
        });
    }
}
