package dev.cistern.reader.postgres;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.connection.PostgresConnections;
import dev.cistern.reader.postgres.connection.PostgresEndpoint;
import dev.cistern.reader.postgres.connection.PostgresHosting;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.connection.ReplicationSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks whether a store would continue exactly on a promoted standby. Capture works either way, so a finding is only advice. */
record FailoverSurvey(Source source, PostgresSession primary, PostgresHosting hosting, int version, String slot) {
    private static final String NAME = "Failover";
    private static final String CONSEQUENCE =
            "After a failover, the store would store a gap and its tables would have to be read again.";

    /** A physical sender is connected to no database. Other columns are hidden from an ordinary role. */
    private static final String STANDBYS =
            "SELECT FROM pg_stat_replication JOIN pg_stat_activity USING (pid) WHERE datid IS NULL";

    private static final String PHYSICAL_SLOTS =
            "SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'physical' AND active ORDER BY 1";
    private static final String SYNCED =
            "SELECT synced, NOT temporary AND invalidation_reason IS NULL FROM pg_replication_slots WHERE slot_name = ?";

    private record SlotCopy(boolean synced, boolean usable) {}

    List<Prerequisite> run() {
        List<Source> standbys = source.eachServer().stream().skip(1).toList();
        if (standbys.isEmpty() && primary.queryFirst(STANDBYS, row -> true).isEmpty()) {
            return List.of(Prerequisite.ok(NAME, "No standby streams from this server"));
        }
        if (version < ReplicationSlot.FAILOVER_SINCE) {
            return List.of(Prerequisite.ok(NAME, "Before PostgreSQL 17, a standby has no copy of the slot")
                    .orAdvise(
                            false,
                            CONSEQUENCE + " Upgrade, or list "
                                    + (hasSlot()
                                            ? "the slot " + slot
                                            : "the store's slot, which the setting slot names,")
                                    + " in Patroni's slots."));
        }
        String awaited = primary.setting("synchronized_standby_slots");
        List<String> physical = primary.queryRows(PHYSICAL_SLOTS, row -> row.getString(1));
        List<Prerequisite> results = new ArrayList<>();
        results.add(Prerequisite.ok(NAME, "synchronized_standby_slots is " + (awaited.isEmpty() ? "empty" : awaited))
                .orAdvise(
                        !physical.isEmpty(),
                        "No standby uses a physical slot. " + CONSEQUENCE
                                + " Create one, and make it the standby's primary_slot_name:",
                        "SELECT pg_create_physical_replication_slot('standby');")
                .orAdvise(
                        !awaited.isEmpty(),
                        "The store can read commits that a standby lacks. " + CONSEQUENCE,
                        hosting.setAndReload("synchronized_standby_slots", "'" + String.join(",", physical) + "'"))
                .orAdvise(!standbys.isEmpty(), "To have the standbys' settings checked, add their hosts to url."));
        standbys.forEach(standby ->
                results.add(check(standby, List.of(awaited.replace("\"", "").split(" *, *", -1)))));
        return results;
    }

    private Prerequisite check(Source standby, List<String> awaitedSlots) {
        PostgresEndpoint endpoint = PostgresEndpoint.of(standby);
        try (PostgresConnections connections = new PostgresConnections(endpoint)) {
            PostgresSession session = connections.connect();
            if (!session.isStandby()) {
                return advice(endpoint, "is not a standby. Stop it, or make it follow the primary.");
            }
            String[] missing = Stream.of("sync_replication_slots", "hot_standby_feedback")
                    .filter(name -> !session.setting(name).equals("on"))
                    .flatMap(name -> Stream.of(hosting.setAndReload(name, "on")))
                    .toArray(String[]::new);
            if (missing.length > 0) {
                return advice(
                        endpoint,
                        "does not copy slots. " + CONSEQUENCE
                                + " Its primary_conninfo needs a dbname, too. On that standby:",
                        missing);
            }
            String physical = session.setting("primary_slot_name");
            if (physical.isEmpty() || !awaitedSlots.contains(physical)) {
                return advice(
                        endpoint,
                        "has no primary_slot_name that the primary's synchronized_standby_slots lists. " + CONSEQUENCE);
            }
            Optional<SlotCopy> copy =
                    session.queryFirst(SYNCED, row -> new SlotCopy(row.getBoolean(1), row.getBoolean(2)), slot);
            if (copy.filter(found -> !found.synced).isPresent()) {
                return advice(
                        endpoint,
                        "still has the slot from when it was the primary, so it cannot copy the current one. On that standby:",
                        "SELECT pg_drop_replication_slot('" + slot + "');");
            }
            if (hasSlot() && copy.filter(SlotCopy::usable).isEmpty()) {
                return advice(
                        endpoint,
                        "has no usable copy of the slot " + slot
                                + " yet. That can take a minute. If it lasts, check that its primary_conninfo has a dbname, and see its log.");
            }
            return Prerequisite.ok("Standby", "The store would continue exactly on " + endpoint.address());
        } catch (CisternException e) {
            return advice(endpoint, "cannot be checked. " + e.reason() + ".");
        }
    }

    private boolean hasSlot() {
        return primary.queryFirst("SELECT FROM pg_replication_slots WHERE slot_name = ?", row -> true, slot)
                .isPresent();
    }

    private static Prerequisite advice(PostgresEndpoint standby, String finding, String... statements) {
        return new Prerequisite(
                "Standby", Prerequisite.Outcome.ADVICE, standby.address() + " " + finding, List.of(statements));
    }
}
