package dev.cistern.binlog.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.table.ColumnTypes;
import dev.cistern.binlog.table.TableLayout;
import java.util.List;

/**
 * Handles ENUM and SET labels that the server may have printed incorrectly. In its catalogue and in DDL that it
 * generates, the server prints every character beyond U+FFFF, such as an emoji, as '?'. Each '?' in such a label is
 * therefore marked as unconfirmed, and the real label is read from a row of the table when it is first needed.
 */
public final class LossyLabels {
    private static final String UNCONFIRMED = "\uFFFD";

    private LossyLabels() {}

    static TableLayout markUnconfirmed(TableLayout layout) {
        return layout.withColumns((column, charset) -> {
            List<String> marked = column.labels().stream()
                    .map(label -> label.replace("?", UNCONFIRMED))
                    .toList();
            return charset.maxBytes() < 4 ? column : ColumnTypes.withLabels(column, marked);
        });
    }

    /** Returns a resolver that looks up unconfirmed labels in the live table. */
    static RowDecoder.LabelResolver resolver(LiveCatalogue catalogue, TableId table) {
        return (column, member) -> {
            String label = column.labels().get(member);
            if (!label.contains(UNCONFIRMED)) {
                return label;
            }
            String printed = label.replace(UNCONFIRMED, "?");
            return catalogue
                    .label(table, column, member)
                    .filter(found -> found.equals(label)
                            || found.replaceAll("[^\\x{0}-\\x{FFFF}]", "?").equals(printed))
                    .orElseThrow(() -> CisternException.fatal(
                            "The label '" + printed + "' of " + table + "." + column.name()
                                    + " may hold characters that the server cannot print, and no row shows it",
                            "Store a row with that label, or give the table's definition in schema.file"));
        };
    }

    /** Whether a table has any unconfirmed label. */
    public static boolean hasUnconfirmed(TableLayout layout) {
        return layout.definition().columns().stream()
                .flatMap(column -> column.labels().stream())
                .anyMatch(label -> label.contains(UNCONFIRMED));
    }
}
