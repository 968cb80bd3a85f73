package dev.cistern.sink.jdbc.tables;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Derives from a new column's default the value that the source gave to existing rows. No source logs that value. */
final class BackfillDefaults {
    private static final Pattern QUOTED =
            Pattern.compile("(?s)'((?:[^']|'')*+)'(?:::[\\w .\"]++(?:\\([\\d,]+\\))?[a-z ]*+(?:\\[])*+)?");
    private static final Pattern NULL = Pattern.compile("(?i)NULL(::.*)?");
    /** MySQL's defaults arrive without quotes, so a default of this form may be either text or an expression. */
    private static final Pattern MAYBE_COMPUTED =
            Pattern.compile("(?is).*\\)|0[xb]\\p{XDigit}+|[xb]'.*|current_\\w+|localtime\\w*");

    private static final String NUMBER = "[-+]?\\d+(\\.\\d+)?";
    private static final String DAY = "(?!0000)\\d{4}-\\d\\d-\\d\\d";
    private static final String TIME = "\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?";

    private BackfillDefaults() {}

    /** Returns the value as text or as {@link TargetValues#NULL}; empty if the value cannot be known. */
    static Optional<Object> of(TableDefinition table, Column column, SchemaDiffer.Trigger trigger) {
        boolean fromMySql = table.id().schema() == null;
        String defaultText = column.defaultValue();
        if (defaultText == null) {
            return column.nullable()
                    ? Optional.of(TargetValues.NULL)
                    : fromMySql && trigger == SchemaDiffer.Trigger.DDL ? implicit(column) : Optional.empty();
        }
        if (fromMySql) {
            return MAYBE_COMPUTED.matcher(defaultText).matches() ? Optional.empty() : constant(column, defaultText);
        }
        Matcher quoted = QUOTED.matcher(defaultText.strip());
        if (quoted.matches()) {
            return constant(column, quoted.group(1).replace("''", "'"));
        }
        return NULL.matcher(defaultText.strip()).matches()
                ? Optional.of(TargetValues.NULL)
                : Optional.of(defaultText.strip())
                        .filter(text -> text.matches("(?i)true|false|" + NUMBER))
                        .flatMap(text -> constant(column, text));
    }

    /** MySQL's implicit default for a NOT NULL column that is added without a default. */
    private static Optional<Object> implicit(Column column) {
        return switch (column.type()) {
            case INTEGER, UNSIGNED, DECIMAL, FLOAT, DOUBLE -> Optional.of("0");
            case TEXT, SET -> Optional.of("");
            case ENUM -> column.labels().stream().findFirst().map(Object.class::cast);
            default -> Optional.empty();
        };
    }

    private static Optional<Object> constant(Column column, String defaultText) {
        String numeric =
                defaultText.equalsIgnoreCase("true") ? "1" : defaultText.equalsIgnoreCase("false") ? "0" : defaultText;
        Optional<String> text = switch (column.type()) {
            // MySQL expands a two-digit YEAR to this century or the last, so only four digits are accepted.
            case BOOLEAN, INTEGER, UNSIGNED ->
                matching(numeric, column.declaredType().startsWith("year") ? "\\d{4}" : "[-+]?\\d+");
            case DECIMAL, FLOAT, DOUBLE -> matching(numeric, NUMBER);
            case TEXT, JSON, XML -> Optional.of(defaultText);
            case ENUM, SET ->
                Optional.of(defaultText)
                        .filter(label -> label.isEmpty() || column.labels().contains(label));
            case DATE -> matching(defaultText, DAY);
            case TIME -> matching(defaultText, TIME);
            case DATETIME -> matching(defaultText, DAY + "( " + TIME + ")?");
            // Without an offset, the default was read in the unknown time zone of the session that ran the DDL.
            case INSTANT -> matching(defaultText, DAY + " " + TIME + "\\+00").map(utc -> utc.replace("+00", ""));
            case ARRAY -> matching(defaultText, "\\{}");
            case BITS, BINARY, GEOMETRY -> Optional.empty();
        };
        return text.map(Object.class::cast);
    }

    private static Optional<String> matching(String text, String pattern) {
        return Optional.of(text).filter(candidate -> candidate.matches(pattern));
    }
}
