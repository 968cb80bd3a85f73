package dev.cistern.binlog.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.table.ColumnTypes;
import dev.cistern.binlog.table.TableLayout;

/**
 * The server prints every character beyond U+FFFF, such as an emoji, as a question mark, in its catalogue and in DDL that
 * it writes itself. So such a mark in a label is held in doubt until a row of the table confirms the label.
 */
public final class LossyLabels {
    private static final String DOUBT = "\uFFFD";

    private LossyLabels() {}

    static TableLayout doubt(TableLayout layout) {
        return layout.withColumns((column, charset) -> charset.maxBytes() < 4
                ? column
                : ColumnTypes.withLabels(
                        column,
                        column.labels().stream()
                                .map(label -> label.replace("?", DOUBT))
                                .toList()));
    }

    /** The labels of a table, of which those in doubt are looked up. */
    static RowDecoder.Labels confirmedBy(LiveCatalogue today, TableId table) {
        return (column, member) -> {
            String label = column.labels().get(member);
            if (!label.contains(DOUBT)) {
                return label;
            }
            String printed = label.replace(DOUBT, "?");
            return today.label(table, column, member)
                    .filter(found -> found.equals(label)
                            || found.replaceAll("[^\\x{0}-\\x{FFFF}]", "?").equals(printed))
                    .orElseThrow(() -> CisternException.fatal(
                            "The label '" + printed + "' of " + table + "." + column.name()
                                    + " may hold characters that the server cannot print, and no row shows it",
                            "Store a row with that label, or give the table's definition in schema.file"));
        };
    }

    /** Whether any label of a table is in doubt. */
    public static boolean anyIn(TableLayout layout) {
        return layout.definition().columns().stream()
                .flatMap(column -> column.labels().stream())
                .anyMatch(label -> label.contains(DOUBT));
    }
}
