package dev.cistern.reader.postgres.schema.publication;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.NamedOid;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Checks, without changing anything, whether the included tables can be published and snapshotted. */
public final class PublicationSurvey {
    static final int MAX_STATEMENTS = 20;

    private static final String UNREADABLE = """
            SELECT DISTINCT mending FROM pg_class c, LATERAL (VALUES
                (has_schema_privilege(c.relnamespace, 'USAGE'), format('GRANT USAGE ON SCHEMA %s TO %I;', c.relnamespace::regnamespace, current_user)),
                (has_table_privilege(c.oid, 'SELECT'), format('GRANT SELECT ON %s.%I TO %I;', c.relnamespace::regnamespace, c.relname, current_user)),
                (NOT row_security_active(c.oid), format('ALTER ROLE %I BYPASSRLS;', current_user))) need (met, mending)
            WHERE c.oid = ANY (?::oid[]) AND NOT met ORDER BY 1 LIMIT ?""";

    private PublicationSurvey() {}

    /** Passes each check's result to {@code results}, and returns all tables of the database. */
    public static List<NamedOid> run(
            Publications publications, Source source, Predicate<TableId> included, Consumer<Prerequisite> results) {
        List<SourceTable> all = SourceTable.all(publications.session, source.path(), publications.version);
        List<SourceTable> wanted =
                all.stream().filter(table -> included.test(table.id())).toList();
        results.accept(publications.check(source, all, wanted));
        String[] identities = identityStatements(wanted).toArray(String[]::new);
        boolean allHaveOne = identities.length == 0;
        String detail = allHaveOne ? "Every captured table has one" : "Some tables have none";
        results.accept(Prerequisite.ok("Replica identity", detail)
                .orAdvise(allHaveOne, "Only their inserts are captured. Add a primary key, or run:", identities));
        List<String> unlogged = statementsFor(
                wanted, table -> !table.logged(), table -> "ALTER TABLE " + quote(table.id()) + " SET LOGGED;");
        if (!unlogged.isEmpty()) {
            results.accept(Prerequisite.ok("Logged tables", "Some tables are unlogged")
                    .orAdvise(false, "They cannot be captured.", unlogged.toArray(String[]::new)));
        }
        results.accept(checkSnapshotPrivileges(publications.session, wanted));
        return all.stream().map(SourceTable::named).toList();
    }

    /** Only snapshots need the SELECT privilege, so a missing grant is advice rather than a failure. */
    private static Prerequisite checkSnapshotPrivileges(PostgresSession session, List<SourceTable> wanted) {
        Object oids = wanted.stream().mapToLong(SourceTable::oid).toArray();
        List<String> grants = session.queryRows(UNREADABLE, row -> row.getString(1), oids, MAX_STATEMENTS);
        return Prerequisite.ok(
                        "Snapshots", "The role may " + (grants.isEmpty() ? "" : "not ") + "read every captured table")
                .orAdvise(grants.isEmpty(), "A snapshot of them needs:", grants.toArray(String[]::new));
    }

    /** Returns a statement for each table that matches {@code lacking}, up to {@link #MAX_STATEMENTS}. */
    static List<String> statementsFor(
            List<SourceTable> tables, Predicate<SourceTable> lacking, Function<SourceTable, String> statement) {
        return tables.stream()
                .filter(lacking)
                .map(statement)
                .limit(MAX_STATEMENTS)
                .toList();
    }

    /** Returns the statements that give a replica identity to the logged tables that have none. */
    static List<String> identityStatements(List<SourceTable> tables) {
        return statementsFor(
                tables,
                table -> table.safeCoverage() == Coverage.INSERTS,
                table -> "ALTER TABLE " + table.withoutIdentity() + " REPLICA IDENTITY FULL;");
    }
}
