package dev.cistern.reader.postgres.schema.publication;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresHosting;
import dev.cistern.reader.postgres.connection.PostgresSession;
import java.util.ArrayList;
import java.util.List;

/** {@code publication=all}: the store's own publication FOR ALL TABLES, which misses no row of a new table. */
final class AllTablesPublication extends Publications {
    private final ObjectNames names;

    AllTablesPublication(PostgresSession session, ObjectNames names, int version) {
        super(session, List.of(names.publication()), version);
        this.names = names;
    }

    @Override
    Prerequisite check(Source source, List<SourceTable> all, List<SourceTable> wanted) {
        List<String> statements = new ArrayList<>(PublicationSurvey.identityStatements(all));
        PostgresHosting hosting = PostgresHosting.of(session);
        if (!hosting.mayPublishAllTables(session)) {
            statements.add(hosting.grantPublishingAllTables(quote(source.user())));
        }
        return Prerequisite.ok(
                        "Publication",
                        "Publishing all tables takes a superuser or a managed service's administrator, and a replica identity on every one")
                .orFail(statements.isEmpty(), "Set publication=tables, or run:", statements.toArray(String[]::new));
    }

    @Override
    void prepare(List<SourceTable> all, List<SourceTable> wanted) {
        for (SourceTable table : all) {
            if (table.safeCoverage() == Coverage.INSERTS) {
                throw CisternException.fatal(
                        "publication=all would make updates of " + table.id()
                                + " fail, since it has no replica identity",
                        table.identityRemedy() + "; or set publication=tables");
            }
        }
        // An earlier attempt with publication=tables may have left a publication of the same name.
        if (!coversNewTables()) {
            session.executeText(names.dropPublications());
        }
        createIfMissing(names.publication(), "FOR ALL TABLES", "insert, update, delete, truncate");
    }
}
