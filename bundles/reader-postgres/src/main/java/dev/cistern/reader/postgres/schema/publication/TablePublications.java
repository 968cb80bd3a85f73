package dev.cistern.reader.postgres.schema.publication;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * {@code publication=tables}: the store's own publications of the included tables. Publishing the updates of a table
 * without a replica identity would make the application's updates fail, so such tables go into a second publication, of
 * inserts and truncates only.
 */
final class TablePublications extends Publications {
    /**
     * For each table that this role cannot publish, the statement that allows it, up to "TO role". For a superuser's
     * table it suggests a change of owner, never a grant of the superuser's role.
     */
    private static final String MISSING_GRANTS = """
            SELECT c.oid, CASE WHEN r.rolsuper THEN 'ALTER TABLE ' || c.oid::regclass || ' OWNER' ELSE 'GRANT ' || quote_ident(r.rolname) END
            FROM pg_class c JOIN pg_roles r ON r.oid = c.relowner
            WHERE c.relkind IN ('r', 'p') AND NOT pg_has_role(c.relowner, 'USAGE')
            UNION ALL
            SELECT oid, 'GRANT USAGE ON SCHEMA ' || relnamespace::regnamespace FROM pg_class
            WHERE relkind IN ('r', 'p') AND NOT has_schema_privilege(relnamespace, 'USAGE')""";

    private final ObjectNames names;

    TablePublications(PostgresSession session, ObjectNames names, int version) {
        super(session, List.of(names.publication(), names.insertsPublication()), version);
        this.names = names;
    }

    @Override
    Prerequisite check(Source source, List<SourceTable> all, List<SourceTable> wanted) {
        String role = quote(source.user());
        Set<Long> oids = wanted.stream().map(SourceTable::oid).collect(Collectors.toSet());
        List<String> statements = new ArrayList<>(session.queryRows(
                "SELECT WHERE NOT has_database_privilege(current_database(), 'CREATE')",
                row -> "GRANT CREATE ON DATABASE " + quote(source.path()) + " TO " + role + ";"));
        session
                .queryRows(MISSING_GRANTS, row -> Map.entry(row.getLong(1), row.getString(2) + " TO " + role + ";"))
                .stream()
                .filter(table -> oids.contains(table.getKey()))
                .map(Map.Entry::getValue)
                .distinct()
                .limit(PublicationSurvey.MAX_STATEMENTS)
                .forEach(statements::add);
        String detail = source.user() + (statements.isEmpty() ? " may" : " may not") + " publish the matching tables";
        String[] fixes = statements.toArray(String[]::new);
        return Prerequisite.ok("Publication", detail)
                .orFail(statements.isEmpty(), "Set publication to an administrator's, or run:", fixes);
    }

    @Override
    void prepare(List<SourceTable> all, List<SourceTable> wanted) {
        // An earlier attempt with publication=all may have left a publication of the same name.
        if (coversNewTables()) {
            session.executeText(names.dropPublications());
        }
        createIfMissing(names.publication(), "", "insert, update, delete, truncate");
        createIfMissing(names.insertsPublication(), "", "insert, truncate");
        Function<SourceTable, Membership> members = readMembers();
        // A later poll publishes a locked table once the lock is released, and stores a gap.
        wanted.stream()
                .filter(table -> !table.locked())
                .forEach(table -> adjust(table, members.apply(table).coverage(), table.safeCoverage()));
    }

    @Override
    Coverage adjust(SourceTable table, Coverage actual, Coverage wanted) {
        if (actual != wanted) {
            if (table.locked()) {
                throw CisternException.retry(
                        "Another session holds a lock on it", "Cistern tries again every few seconds");
            }
            // Both statements run in one transaction, so no insert is missed between them.
            session.executeText(alter(actual, "DROP", table) + alter(wanted, "ADD", table));
        }
        return wanted;
    }

    private String alter(Coverage coverage, String verb, SourceTable table) {
        String publication = coverage == Coverage.FULL ? names.publication() : names.insertsPublication();
        return coverage == Coverage.NONE
                ? ""
                : "ALTER PUBLICATION " + publication + " " + verb + " TABLE ONLY " + quote(table.id()) + ";";
    }
}
