package dev.cistern.reader.postgres.publication;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.server.Sql;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Tests whether the wanted tables can be published, and changes nothing. */
public final class TableSurvey {
    static final int MAX_STATEMENTS = 20;

    private TableSurvey() {}

    /** Returns all tables. */
    public static List<TableId> run(
            Sql sql,
            Source source,
            Publications publications,
            int version,
            Predicate<TableId> included,
            Consumer<Prerequisite> found) {
        List<SourceTable> all = SourceTable.all(sql, source.path(), version);
        List<SourceTable> wanted =
                all.stream().filter(table -> included.test(table.id())).toList();
        found.accept(publications.check(source, all, wanted));
        List<String> identities =
                each(wanted, table -> table.safeCoverage() == Coverage.INSERTS, TableSurvey::fullIdentity);
        found.accept(Prerequisite.ok(
                        "Replica identity",
                        identities.isEmpty() ? "Every captured table has one" : "Some tables have none")
                .orAdvise(
                        identities.isEmpty(),
                        "Only their inserts are captured. Add a primary key, or run:",
                        identities.toArray(String[]::new)));
        List<String> unlogged =
                each(wanted, table -> !table.logged(), table -> "ALTER TABLE " + table.quotedName() + " SET LOGGED;");
        if (!unlogged.isEmpty()) {
            found.accept(Prerequisite.ok("Logged tables", "Some tables are unlogged")
                    .orAdvise(false, "They cannot be captured.", unlogged.toArray(String[]::new)));
        }
        return all.stream().map(SourceTable::id).toList();
    }

    /** A statement for each of the first tables that need one. */
    static List<String> each(
            List<SourceTable> tables, Predicate<SourceTable> lacking, Function<SourceTable, String> statement) {
        return tables.stream()
                .filter(lacking)
                .map(statement)
                .limit(MAX_STATEMENTS)
                .toList();
    }

    static String fullIdentity(SourceTable table) {
        return "ALTER TABLE " + table.withoutIdentity() + " REPLICA IDENTITY FULL;";
    }
}
