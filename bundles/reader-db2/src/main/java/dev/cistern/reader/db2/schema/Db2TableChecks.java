package dev.cistern.reader.db2.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.support.capture.Messages;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Checks that a table's changes are in the log, and that the reader can decode them. */
public final class Db2TableChecks {

    private Db2TableChecks() {}

    /** Checks that the captured tables have DATA CAPTURE CHANGES and a row format that the reader knows. */
    public static Prerequisite checkStorage(List<Db2Catalogue.Listing> captured) {
        List<TableId> unlogged = tablesWhere(captured, listing -> !listing.dataCapture());
        List<TableId> compressed = tablesWhere(captured, Db2Catalogue.Listing::valueCompression);
        List<TableId> columnOrganized = tablesWhere(captured, Db2Catalogue.Listing::columnOrganized);
        String[] fixes = Stream.concat(
                        Stream.of(Messages.alterStatements(unlogged, "DATA CAPTURE CHANGES")),
                        Stream.of(Messages.alterStatements(compressed, "DEACTIVATE VALUE COMPRESSION")))
                .toArray(String[]::new);
        String counts = (captured.size() - unlogged.size()) + " of " + captured.size();
        return Prerequisite.ok("Data capture", counts + " captured tables have DATA CAPTURE CHANGES")
                .orFail(unlogged.isEmpty(), "The log lacks the changes of " + Messages.listNames(unlogged) + ".", fixes)
                .orFail(
                        compressed.isEmpty(),
                        "Rows with VALUE COMPRESSION cannot be read. Exclude or reorganize "
                                + Messages.listNames(compressed) + ".",
                        fixes)
                .orFail(
                        columnOrganized.isEmpty(),
                        "Column-organized tables cannot be read. Exclude " + Messages.listNames(columnOrganized) + ".",
                        fixes);
    }

    /**
     * Describes the first column that prevents decoding, if any. An unknown type does so even in a column that is not
     * wanted, since the offsets of the following columns depend on its size.
     */
    public static Optional<String> findUnreadableColumn(Db2Table table, Predicate<String> wanted) {
        for (int i = 0; i < table.columns().size(); i++) {
            Db2Column column = table.columns().get(i);
            boolean isWanted = wanted.test(column.name());
            String reason = null;
            if (column.type() == Db2Type.UNKNOWN) {
                reason = "is of the unknown type " + column.typeName();
            } else if (isWanted
                    && column.logicalType() == LogicalType.TEXT
                    && !column.type().isAlwaysLookedUp()
                    && column.charset().isEmpty()) {
                reason = "has the unknown code page " + column.codePage();
            } else if (isWanted
                    && column.type().isAlwaysLookedUp()
                    && (table.key().isEmpty() || table.key().contains(i))) {
                reason = "must be looked up, which needs a primary key of other columns";
            }
            if (reason != null) {
                return Optional.of(table.id() + "." + column.name() + " " + reason);
            }
        }
        return Optional.empty();
    }

    private static List<TableId> tablesWhere(
            List<Db2Catalogue.Listing> tables, Predicate<Db2Catalogue.Listing> condition) {
        return tables.stream()
                .filter(condition)
                .map(listing -> listing.table().id())
                .toList();
    }

    public static void requireReadable(Db2Table table, Predicate<String> wanted) {
        findUnreadableColumn(table, wanted).ifPresent(reason -> {
            throw CisternException.fatal(reason, "Add the table to exclude, or the column to exclude.columns");
        });
    }
}
