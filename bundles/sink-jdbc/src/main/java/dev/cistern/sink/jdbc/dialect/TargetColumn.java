package dev.cistern.sink.jdbc.dialect;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column as the target's catalogue describes it.
 *
 * @param scale the digits that it stores after the decimal point; -1 if it is neither an exact number nor a time, or if
 *     it has no limit
 */
public record TargetColumn(String name, String type, int scale, boolean hasDefault, boolean generated, String comment) {
    private static final Pattern BOUNDED = Pattern.compile("(?:varchar|varbinary|character varying)\\((\\d+)\\)");

    public static TargetColumn read(ResultSet row) throws SQLException {
        return new TargetColumn(
                row.getString(1),
                row.getString(2),
                row.getInt(3),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getString(6));
    }

    /** The type recorded in the column's comment; empty if no sink created the column. */
    public Optional<ColumnType> createdAs() {
        return ColumnType.fromComment(comment);
    }

    /** The maximum length of a varchar or varbinary column, in characters or bytes; -1 for any other type. */
    public int maxLength() {
        Matcher bounded = BOUNDED.matcher(type);
        return bounded.matches() ? Integer.parseInt(bounded.group(1)) : -1;
    }
}
