package dev.cistern.reader.postgres;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresConnections;
import dev.cistern.reader.postgres.connection.PostgresEndpoint;
import dev.cistern.reader.postgres.connection.PostgresErrors;
import dev.cistern.reader.postgres.connection.PostgresHosting;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.NamedOid;
import dev.cistern.reader.postgres.schema.RenameTracker;
import dev.cistern.reader.postgres.schema.publication.PublicationSetting;
import dev.cistern.reader.postgres.schema.publication.PublicationSurvey;
import dev.cistern.reader.postgres.schema.publication.Publications;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Checks each prerequisite of capture separately, so that one run reports everything that is missing. */
final class PostgresSurvey {
    private final Source source;
    private final PostgresConnections connections;
    private final String role;
    private final List<Prerequisite> results = new ArrayList<>();

    private PostgresSurvey(Source source) {
        this.source = source;
        connections = new PostgresConnections(PostgresEndpoint.of(source));
        role = quote(source.user());
    }

    static Survey of(Source source, Predicate<TableId> included, String logId) {
        PostgresSurvey survey = new PostgresSurvey(source);
        Map<TableId, List<String>> tables = Map.of();
        try (PostgresConnections connections = survey.connections) {
            tables = survey.run(connections.connect(), included, ObjectNames.of(source, logId));
        } catch (CisternException e) {
            // Without a login the hosting is unknown, and RDS refuses the REPLICATION attribute. The next check adds
            // it.
            boolean isRds = source.host().endsWith(".rds.amazonaws.com");
            String createRole = "CREATE ROLE " + survey.role + (isRds ? " LOGIN" : " LOGIN REPLICATION")
                    + " PASSWORD 'the password';";
            survey.results.add(
                    PostgresErrors.stateOf(e).startsWith("28")
                            ? Prerequisite.failed("Connection", e, createRole)
                            : Prerequisite.failed("Connection", e));
        }
        return new Survey(survey.results, List.copyOf(tables.keySet()), tables);
    }

    private Map<TableId, List<String>> run(PostgresSession session, Predicate<TableId> included, ObjectNames names) {
        int version = session.requireKnownVersion();
        PostgresHosting hosting = PostgresHosting.of(session);
        String login = "Logged in to PostgreSQL " + session.setting("server_version") + hosting.suffix() + " as "
                + source.user();
        results.add(Prerequisite.ok("Connection", login)
                .orFail(!session.isStandby(), "It is a standby; point url at the primary."));
        String level = session.setting("wal_level");
        results.add(Prerequisite.ok("Logical decoding", "wal_level is " + level)
                .orFail(
                        level.equals("logical"),
                        "The log does not hold the changed rows. Restart the server after this:",
                        hosting.enableLogicalDecoding()));
        try {
            connections.connectForReplication();
            results.add(Prerequisite.ok("Replication", source.user() + " may open a replication connection"));
        } catch (CisternException e) {
            results.add(
                    PostgresErrors.stateOf(e).equals(PostgresErrors.NO_PRIVILEGE)
                            ? Prerequisite.ok("Replication", source.user() + " may not open a replication connection")
                                    .orFail(false, "Allow it:", hosting.grantReplication(role))
                            : Prerequisite.failed("Replication", e));
        }
        int slots = Integer.parseInt(session.setting("max_replication_slots"));
        int usedSlots = session.queryRows(
                        "SELECT FROM pg_replication_slots WHERE slot_name <> ?", row -> true, names.slot())
                .size();
        results.add(Prerequisite.ok("Slot", "Other clients use " + usedSlots + " of " + slots + " replication slots")
                .orFail(
                        usedSlots < slots,
                        "Drop one that is unused, or restart the server after this:",
                        hosting.set("max_replication_slots", String.valueOf(slots + 10))));
        String keepSize = session.setting("max_slot_wal_keep_size");
        results.add(Prerequisite.ok("Retained WAL", "max_slot_wal_keep_size is " + keepSize)
                .orAdvise(
                        !keepSize.equals("-1"),
                        "A stopped store can fill the server's disk.",
                        hosting.setAndReload("max_slot_wal_keep_size", "'50GB'")));
        results.addAll(new FailoverSurvey(source, session, hosting, version, names.slot()).run());
        Publications publications =
                source.settings().get(PublicationSetting.SETTING).create(session, names, version);
        List<NamedOid> tables = PublicationSurvey.run(publications, source, included, results::add);
        Map<TableId, List<String>> columns = new LinkedHashMap<>();
        tables.forEach(table -> columns.put(table.id(), List.of()));
        columns.putAll(RenameTracker.columnNames(session, source.path(), tables));
        return columns;
    }
}
