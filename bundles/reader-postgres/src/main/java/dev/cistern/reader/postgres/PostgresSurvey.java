package dev.cistern.reader.postgres;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresConnections;
import dev.cistern.reader.postgres.connection.PostgresEndpoint;
import dev.cistern.reader.postgres.connection.PostgresErrors;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.NamedOid;
import dev.cistern.reader.postgres.schema.RenameTracker;
import dev.cistern.reader.postgres.schema.publication.PublicationSetting;
import dev.cistern.reader.postgres.schema.publication.PublicationSurvey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Tests everything that capture needs of a server, each by itself, so that one look shows all that is missing. */
final class PostgresSurvey {
    private final Source source;
    private final PostgresConnections server;
    private final String role;
    private final List<Prerequisite> found = new ArrayList<>();

    private PostgresSurvey(Source source) {
        this.source = source;
        server = new PostgresConnections(PostgresEndpoint.of(source));
        role = PostgresSession.quoteName(source.user());
    }

    static Survey of(Source source, Predicate<TableId> included, String logId) {
        PostgresSurvey survey = new PostgresSurvey(source);
        Map<TableId, List<String>> tables = Map.of();
        try {
            tables = survey.run(included, ObjectNames.of(logId));
        } catch (CisternException e) {
            survey.found.add(
                    PostgresErrors.stateOf(e).startsWith("28")
                            ? Prerequisite.failed(
                                    "Connection",
                                    e,
                                    "CREATE ROLE " + survey.role + " LOGIN REPLICATION PASSWORD 'the password';")
                            : Prerequisite.failed("Connection", e));
        } finally {
            survey.server.close();
        }
        return new Survey(survey.found, List.copyOf(tables.keySet()), tables);
    }

    private Map<TableId, List<String>> run(Predicate<TableId> included, ObjectNames names) {
        PostgresSession sql = server.connect();
        int version = sql.requireKnownVersion();
        boolean standby =
                sql.rows("SELECT pg_is_in_recovery()", row -> row.getBoolean(1)).get(0);
        found.add(Prerequisite.ok(
                        "Connection",
                        "Logged in to PostgreSQL " + sql.setting("server_version") + " as " + source.user())
                .orFail(!standby, "It is a standby; point url at the primary."));
        String level = sql.setting("wal_level");
        found.add(Prerequisite.ok("Logical decoding", "wal_level is " + level)
                .orFail(
                        level.equals("logical"),
                        "The log does not hold the changed rows. Restart the server after this:",
                        "ALTER SYSTEM SET wal_level = logical;"));
        try {
            server.connectForReplication();
            found.add(Prerequisite.ok("Replication", source.user() + " may open a replication connection"));
        } catch (CisternException e) {
            found.add(
                    PostgresErrors.stateOf(e).equals(PostgresErrors.NO_PRIVILEGE)
                            ? Prerequisite.ok("Replication", source.user() + " may not open a replication connection")
                                    .orFail(false, "Allow it:", "ALTER ROLE " + role + " REPLICATION;")
                            : Prerequisite.failed("Replication", e));
        }
        int slots = Integer.parseInt(sql.setting("max_replication_slots"));
        int taken = sql.rows("SELECT FROM pg_replication_slots WHERE slot_name <> ?", row -> true, names.slot())
                .size();
        found.add(Prerequisite.ok("Slot", "Others use " + taken + " of " + slots)
                .orFail(
                        taken < slots,
                        "Drop one that is unused, or restart the server after this:",
                        "ALTER SYSTEM SET max_replication_slots = " + (slots + 10) + ";"));
        String kept = sql.setting("max_slot_wal_keep_size");
        found.add(Prerequisite.ok("Retained WAL", "max_slot_wal_keep_size is " + kept)
                .orAdvise(
                        !kept.equals("-1"),
                        "A stopped store can fill the server's disk.",
                        "ALTER SYSTEM SET max_slot_wal_keep_size = '50GB';",
                        "SELECT pg_reload_conf();"));
        List<NamedOid> tables = PublicationSurvey.run(
                sql,
                source,
                source.settings().get(PublicationSetting.SETTING).on(sql, names, version),
                version,
                included,
                found::add);
        Map<TableId, List<String>> columns = new LinkedHashMap<>();
        tables.forEach(table -> columns.put(table.id(), List.of()));
        columns.putAll(RenameTracker.columnNames(sql, source.path(), tables));
        return columns;
    }
}
