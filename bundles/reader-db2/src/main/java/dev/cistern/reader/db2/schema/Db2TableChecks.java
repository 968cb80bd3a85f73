package dev.cistern.reader.db2.schema;

import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.sql.SqlTokens;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Why the changes of a table would not be in the log, or could not be read from it. */
public final class Db2TableChecks {
    private static final int MAX_STATEMENTS = 20;

    private Db2TableChecks() {}

    /** Whether the captured tables are logged, and in a form that is known. */
    public static Prerequisite ofStorage(List<Db2Catalogue.Listing> captured) {
        List<TableId> unlogged = having(captured, listing -> !listing.logged());
        List<TableId> compressed = having(captured, Db2Catalogue.Listing::compressesValues);
        List<TableId> byColumn = having(captured, Db2Catalogue.Listing::byColumn);
        return Prerequisite.ok(
                        "Data capture",
                        captured.size() - unlogged.size() + " of " + captured.size()
                                + " captured tables have DATA CAPTURE CHANGES")
                .orFail(
                        unlogged.isEmpty(),
                        "The log lacks the changes of " + TableEventWriter.some(unlogged) + ".",
                        altering(unlogged, "DATA CAPTURE CHANGES"))
                .orFail(
                        compressed.isEmpty(),
                        "Rows with VALUE COMPRESSION cannot be read. Exclude or reorganize "
                                + TableEventWriter.some(compressed) + ".",
                        Stream.of(
                                        altering(unlogged, "DATA CAPTURE CHANGES"),
                                        altering(compressed, "DEACTIVATE VALUE COMPRESSION"))
                                .flatMap(Stream::of)
                                .toArray(String[]::new))
                .orFail(
                        byColumn.isEmpty(),
                        "Tables that are organized by column cannot be read. Exclude " + TableEventWriter.some(byColumn)
                                + ".");
    }

    /** Why a table's rows cannot be decoded, if they cannot. The predicate says which columns are wanted. */
    public static Optional<String> ofColumns(Db2Table table, Predicate<String> wanted) {
        for (int i = 0; i < table.columns().size(); i++) {
            Db2Column column = table.columns().get(i);
            boolean read = wanted.test(column.name());
            String why = null;
            if (column.type() == Db2Type.UNKNOWN) {
                why = "is of the unknown type " + column.typeName();
            } else if (read
                    && column.logical() == LogicalType.TEXT
                    && !column.type().isNeverLogged()
                    && column.charset().isEmpty()) {
                why = "has the unknown code page " + column.codePage();
            } else if (read
                    && column.type().isNeverLogged()
                    && (table.key().isEmpty() || table.key().contains(i))) {
                why = "must be looked up, which needs a primary key of other columns";
            }
            if (why != null) {
                return Optional.of(table.id() + "." + column.name() + " " + why);
            }
        }
        return Optional.empty();
    }

    private static List<TableId> having(List<Db2Catalogue.Listing> tables, Predicate<Db2Catalogue.Listing> trait) {
        return tables.stream()
                .filter(trait)
                .map(listing -> listing.table().id())
                .toList();
    }

    private static String[] altering(List<TableId> tables, String clause) {
        return tables.stream()
                .limit(MAX_STATEMENTS)
                .map(table -> "ALTER TABLE " + SqlTokens.quote(table) + " " + clause + ";")
                .toArray(String[]::new);
    }
}
