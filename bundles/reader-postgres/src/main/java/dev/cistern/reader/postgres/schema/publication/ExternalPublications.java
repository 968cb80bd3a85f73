package dev.cistern.reader.postgres.schema.publication;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.PublishedColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Publications that an administrator manages. The store checks them and never changes them. */
final class ExternalPublications extends Publications {

    /** Describes each row filter and column list. */
    private static final String NARROWED = """
            SELECT format('the %s of %s that %I does not send', concat_ws(' and ',
                CASE WHEN r.prqual IS NOT NULL THEN 'rows' END, CASE WHEN r.prattrs IS NOT NULL THEN 'columns' END),
              r.prrelid::regclass, p.pubname)
            FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid
            WHERE p.pubname = ANY (?) AND r.prrelid = ANY (?::oid[]) AND (r.prqual IS NOT NULL OR r.prattrs IS NOT NULL)
            ORDER BY 1 LIMIT ?""";

    ExternalPublications(PostgresSession session, List<String> names, int version) {
        super(session, names, version);
    }

    @Override
    Prerequisite check(Source source, List<SourceTable> all, List<SourceTable> wanted) {
        List<String> statements = new ArrayList<>();
        missing()
                .forEach(name -> statements.add(
                        "CREATE PUBLICATION " + quote(name) + " WITH (publish_via_partition_root = true);"));
        statements.addAll(PublicationSurvey.statementsFor(wanted, notFullyPublished(), table -> addTable(table) + ";"));
        List<String> narrowed = version < PublishedColumns.FILTERS_SINCE
                ? List.of()
                : session.queryRows(
                        NARROWED,
                        row -> row.getString(1),
                        names().toArray(String[]::new),
                        wanted.stream().mapToLong(SourceTable::oid).toArray(),
                        PublicationSurvey.MAX_STATEMENTS);
        String verb = statements.isEmpty() ? " covers" : " does not cover";
        return Prerequisite.ok("Publication", String.join(", ", names()) + verb + " the matching tables")
                .orAdvise(narrowed.isEmpty(), "Records and copies leave out " + String.join(", and ", narrowed) + ".")
                .orFail(
                        statements.isEmpty(),
                        "Publishing a table without a replica identity makes its updates fail; exclude such tables. Then run:",
                        statements.toArray(String[]::new));
    }

    @Override
    void prepare(List<SourceTable> all, List<SourceTable> wanted) {
        List<String> missing = missing();
        if (!missing.isEmpty()) {
            throw CisternException.fatal(
                    "There is no publication " + missing.get(0), "Create it, or correct the setting publication");
        }
        wanted.stream().filter(notFullyPublished()).findFirst().ifPresent(table -> {
            throw CisternException.fatal(
                    "The publication does not send all changes of " + table.id(),
                    "Exclude the table, or run " + addTable(table)
                            + "; it must publish every operation, and a partitioned table via its root");
        });
    }

    private String addTable(SourceTable table) {
        return "ALTER PUBLICATION " + quote(names().get(0)) + " ADD TABLE " + quote(table.id());
    }

    private Predicate<SourceTable> notFullyPublished() {
        Function<SourceTable, Membership> members = readMembers();
        return table -> table.safeCoverage().exceeds(members.apply(table).coverage());
    }
}
