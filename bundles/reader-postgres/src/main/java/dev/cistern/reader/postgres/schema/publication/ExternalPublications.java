package dev.cistern.reader.postgres.schema.publication;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.connection.PostgresSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Publications that an administrator manages. The store checks them and never changes them. */
final class ExternalPublications extends Publications {
    ExternalPublications(PostgresSession session, List<String> names, int version) {
        super(session, names, version);
    }

    @Override
    Prerequisite check(Source source, List<SourceTable> all, List<SourceTable> wanted) {
        List<String> statements = new ArrayList<>();
        missing()
                .forEach(name -> statements.add("CREATE PUBLICATION " + PostgresSession.quoteName(name)
                        + " WITH (publish_via_partition_root = true);"));
        Map<Long, Membership> actual = readMembers();
        statements.addAll(PublicationSurvey.statementsFor(
                wanted,
                table -> table.safeCoverage()
                        .exceeds(actual.getOrDefault(table.oid(), Membership.NONE)
                                .coverage()),
                table -> "ALTER PUBLICATION " + PostgresSession.quoteName(names().get(0)) + " ADD TABLE "
                        + table.quotedName() + ";"));
        return Prerequisite.ok(
                        "Publication",
                        String.join(", ", names()) + (statements.isEmpty() ? " covers" : " does not cover")
                                + " the matching tables")
                .orFail(
                        statements.isEmpty(),
                        "Publishing a table without a replica identity makes its updates fail; exclude such a one. Then run:",
                        statements.toArray(String[]::new));
    }

    @Override
    void prepare(List<SourceTable> all, List<SourceTable> wanted) {
        List<String> missing = missing();
        if (!missing.isEmpty()) {
            throw CisternException.fatal(
                    "There is no publication " + missing.get(0), "Create it, or correct the setting publication");
        }
        Map<Long, Membership> actual = readMembers();
        for (SourceTable table : wanted) {
            if (table.safeCoverage()
                    .exceeds(actual.getOrDefault(table.oid(), Membership.NONE).coverage())) {
                throw CisternException.fatal(
                        "The publication does not send all changes of " + table.id(),
                        "Exclude the table, or run ALTER PUBLICATION " + PostgresSession.quoteName(names().get(0))
                                + " ADD TABLE "
                                + table.quotedName()
                                + "; it must publish every operation, and a partitioned table via its root");
            }
        }
    }
}
