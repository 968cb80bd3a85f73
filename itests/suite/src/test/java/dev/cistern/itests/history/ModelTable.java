package dev.cistern.itests.history;

import dev.cistern.itests.harness.Replica;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The definition of a table in a {@link Model} at one point in time. The first column is the primary key.
 *
 * @param id identifies the table across renames and other DDL
 */
public record ModelTable(int id, String schema, String name, List<Column> columns) {
    /** A column, with its type from {@link Types}. */
    public record Column(String name, int type, int length, int scale) {
        /** Converts a value to the form in which {@link Replica#values} returns it from a record. */
        public Object asInRecord(Object value) {
            if (value instanceof Integer number) {
                return BigInteger.valueOf(number);
            } else if (value instanceof BigDecimal number) {
                return number.setScale(scale).toPlainString();
            } else if (value instanceof byte[] bytes) {
                return Base64.getEncoder().encodeToString(bytes);
            } else if (value instanceof LocalDateTime time) {
                return time.format(DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS"));
            }
            return value;
        }

        public boolean isLarge() {
            return type == Types.CLOB;
        }
    }

    public Map<String, Object> asInRecord(List<Object> row) {
        Map<String, Object> values = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            values.put(columns.get(i).name(), columns.get(i).asInRecord(row.get(i)));
        }
        return values;
    }

    public int indexOf(String column) {
        return columns.stream().map(Column::name).toList().indexOf(column);
    }

    @Override
    public String toString() {
        return schema + "." + name;
    }
}
