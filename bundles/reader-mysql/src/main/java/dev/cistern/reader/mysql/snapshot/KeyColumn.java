package dev.cistern.reader.mysql.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.Temporal;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.Identifiers;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One column of a primary key, and the SQL that sorts and compares by it. The server does all the comparing, so any
 * collation works.
 *
 * @param collation empty if the column holds no text
 * @param prefixLength how many of the column's characters the key indexes; 0 if it indexes the whole value
 */
record KeyColumn(Column column, MySqlCharset charset, String collation, boolean descending, int prefixLength) {
    private static final String KEY_PART_QUERY = """
            SELECT COALESCE(c.COLLATION_NAME, ''), s.COLLATION <=> 'D', COALESCE(s.SUB_PART, 0) FROM information_schema.COLUMNS c, information_schema.STATISTICS s
            WHERE c.TABLE_SCHEMA = ? AND c.TABLE_NAME = ? AND c.COLUMN_NAME = ?
            AND s.TABLE_SCHEMA = ? AND s.TABLE_NAME = ? AND s.COLUMN_NAME = ? AND s.INDEX_NAME = 'PRIMARY'""";

    /** Reads a table's key columns from {@code information_schema}, in key order. */
    static List<KeyColumn> of(Connection connection, TableLayout layout) throws SQLException {
        TableDefinition table = layout.definition();
        List<KeyColumn> parts = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(KEY_PART_QUERY)) {
            for (int index : table.key()) {
                Column column = table.columns().get(index);
                List<String> names = List.of(table.id().database(), table.id().table(), column.name());
                for (int i = 0; i < 2 * names.size(); i++) {
                    statement.setString(i + 1, names.get(i % names.size()));
                }
                try (ResultSet row = statement.executeQuery()) {
                    if (!row.next()) {
                        throw CisternException.retry(
                                "The key of " + table.id() + " has just changed", "Cistern keeps trying");
                    }
                    MySqlCharset charset = layout.charsets().get(index);
                    int prefixLength = column.type() == LogicalType.GEOMETRY ? 0 : row.getInt(3);
                    parts.add(new KeyColumn(column, charset, row.getString(1), row.getBoolean(2), prefixLength));
                }
            }
        }
        return parts;
    }

    String quotedName() {
        return Identifiers.quote(column.name());
    }

    String orderByTerm() {
        return indexedExpression() + (descending ? " DESC" : "");
    }

    /** The expression whose value is saved as the scan's position. ENUM and SET sort by number, not by label. */
    String selectExpression() {
        return switch (column.type()) {
            case ENUM, SET, BITS -> "CAST(" + quotedName() + " AS UNSIGNED)";
            default -> prefixLength > 0 ? indexedExpression() : TextRowDecoder.selectExpression(column);
        };
    }

    /** A condition that the column equals a value that {@link #selectExpression} returned. */
    String equalTo(byte[] value) {
        return operand() + " = " + literal(value);
    }

    /** A condition that the column comes after such a value in key order, which may be descending. */
    String comesAfter(byte[] value) {
        if (column.type() != LogicalType.ENUM) {
            return operand() + (descending ? " < " : " > ") + literal(value);
        }
        // The server uses the index of an ENUM only for a list of members, not for a range.
        int member = Integer.parseInt(new String(value, UTF_8));
        String later = IntStream.rangeClosed(0, column.labels().size())
                .filter(other -> descending ? other < member : other > member)
                .mapToObj(String::valueOf)
                .collect(Collectors.joining(","));
        return later.isEmpty() ? "FALSE" : quotedName() + " IN (" + later + ")";
    }

    /** A condition that the column equals a cell of a key, in the form in which the store's log holds it. */
    String equalTo(Row key, int index) {
        byte[] bytes = Arrays.copyOfRange(key.array(), key.offset(index), key.offset(index) + key.length(index));
        LogicalType type = column.type();
        return quotedName() + " = "
                + switch (type) {
                    case INTEGER -> String.valueOf(key.integer(index));
                    case UNSIGNED, BITS -> Long.toUnsignedString(key.integer(index));
                    case FLOAT -> number(String.valueOf((double) key.float32(index)));
                    case DOUBLE -> number(String.valueOf(key.float64(index)));
                    case DECIMAL -> number(key.text(index));
                    case DATE, TIME, DATETIME, INSTANT -> {
                        ByteWriter text = new ByteWriter();
                        key.temporal(index, new Temporal())
                                .format(type == LogicalType.INSTANT ? LogicalType.DATETIME : type, text);
                        yield "'" + text.toString().replace('T', ' ') + "'";
                    }
                    case BINARY, GEOMETRY -> hex(MySqlCharset.BINARY, bytes);
                    default -> hex(MySqlCharset.UTF8MB4, bytes);
                };
    }

    /** The server sorts a SET of 64 members as an unsigned number but compares it as a signed one, so it is cast. */
    private String operand() {
        return column.type() == LogicalType.SET ? selectExpression() : indexedExpression();
    }

    /**
     * Only the indexed prefix is compared. If a collation expands characters, as from ß to ss, whole values sort
     * differently from their prefixes.
     */
    private String indexedExpression() {
        return prefixLength > 0 ? "LEFT(" + quotedName() + ", " + prefixLength + ")" : quotedName();
    }

    private String literal(byte[] value) {
        return switch (column.type()) {
            case INTEGER, UNSIGNED, BITS, ENUM, SET, DECIMAL, FLOAT, DOUBLE -> number(new String(value, UTF_8));
            case BINARY, GEOMETRY -> hex(MySqlCharset.BINARY, value);
            default -> hex(charset == MySqlCharset.BINARY ? MySqlCharset.ASCII : charset, value);
        };
    }

    /** Floating-point values get an exponent, without which the server would read the literal as a DECIMAL. */
    private String number(String text) {
        BigDecimal number = new BigDecimal(text);
        return TextRowDecoder.isFloatingPoint(column)
                ? number.unscaledValue() + "e" + -number.scale()
                : number.toPlainString();
    }

    private static String hex(MySqlCharset charset, byte[] bytes) {
        return "_" + charset.name().toLowerCase(Locale.ROOT) + " X'"
                + HexFormat.of().formatHex(bytes) + "'";
    }
}
