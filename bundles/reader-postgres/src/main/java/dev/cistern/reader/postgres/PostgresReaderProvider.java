package dev.cistern.reader.postgres;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.reader.Survey;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresConnections;
import dev.cistern.reader.postgres.connection.PostgresEndpoint;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.connection.ReplicationSlot;
import dev.cistern.reader.postgres.decode.LogicalMessages;
import dev.cistern.reader.postgres.position.PostgresPosition;
import dev.cistern.reader.postgres.schema.publication.PublicationSetting;
import dev.cistern.reader.postgres.undo.PostgresUndoDialect;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.osgi.service.component.annotations.Component;

/** Offers the PostgreSQL reader to the runtime. */
@Component
public final class PostgresReaderProvider implements ReaderProvider {
    @Override
    public String name() {
        return "postgres";
    }

    @Override
    public String description() {
        return "PostgreSQL, by logical replication";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("postgresql", "postgres");
    }

    @Override
    public String exampleUrl() {
        return "postgresql://localhost:5432/database";
    }

    @Override
    public Survey survey(Source source, Predicate<TableId> included, String logId) {
        return PostgresSurvey.of(source, included, logId);
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(PublicationSetting.SETTING, ObjectNames.SLOT, LogicalMessages.SETTING);
    }

    @Override
    public void validate(Source source) {
        PostgresEndpoint.of(source);
        if (!source.start().isEmpty() && !source.start().equalsIgnoreCase("now")) {
            throw CisternException.invalid(
                    "The PostgreSQL reader cannot start at '" + source.start()
                            + "': a new slot receives only changes made after its creation",
                    "Set start to now or snapshot");
        }
    }

    @Override
    public void validateReposition(String target) {
        if (!target.isEmpty() && !target.equalsIgnoreCase("now")) {
            throw CisternException.invalid(
                    "A new slot receives only changes made after its creation", "Reposition to now");
        }
    }

    @Override
    public boolean acceptsSeveralHosts(Source source) {
        return true;
    }

    /** Each promotion starts a later timeline, with which the names of the WAL's files begin. */
    @Override
    public long primaryRank(Source source) {
        try (PostgresConnections connections = new PostgresConnections(PostgresEndpoint.of(source))) {
            return connections
                    .connect()
                    .queryOne(
                            "SELECT CASE WHEN pg_is_in_recovery() THEN '0' ELSE left(pg_walfile_name(pg_current_wal_lsn()), 8) END",
                            row -> Long.parseLong(row.getString(1), 16));
        }
    }

    @Override
    public boolean hasSnapshots(Source source) {
        return true;
    }

    @Override
    public SourceReader create(Source source, Capture capture) {
        return new PostgresReader(source, capture);
    }

    @Override
    public void release(Source source, String logId) {
        ObjectNames names = ObjectNames.of(source, logId);
        PostgresConnections connections = new PostgresConnections(PostgresEndpoint.of(source));
        try (connections) {
            PostgresSession session = connections.connect();
            new ReplicationSlot(session, names.slot()).drop();
            session.executeText(names.dropPublications());
        } catch (CisternException e) {
            if (e.kind() == CisternException.Kind.CONFLICT) {
                throw e;
            }
            throw CisternException.fatal(
                            "The store's slot may be left in the source, where it holds WAL without limit ("
                                    + e.getMessage() + ")",
                            "Run in that database: SELECT pg_drop_replication_slot('" + names.slot() + "'); "
                                    + names.dropPublications())
                    .because(e);
        }
    }

    @Override
    public Map<String, Long> probe(Source source, String logId) {
        try (PostgresConnections connections = new PostgresConnections(PostgresEndpoint.of(source))) {
            ReplicationSlot slot = new ReplicationSlot(
                    connections.connect(), ObjectNames.of(source, logId).slot());
            return Map.of(PostgresReader.RETAINED_WAL, slot.retainedBytes());
        }
    }

    @Override
    public UndoDialect openUndo(Source source) {
        return new PostgresUndoDialect(source);
    }

    @Override
    public Optional<Prerequisite> checkPosition(Source source, String logId, Position stored) {
        try (PostgresConnections connections = new PostgresConnections(PostgresEndpoint.of(source))) {
            return Optional.of(Prerequisite.ofPosition(
                    stored,
                    () -> new ReplicationSlot(
                                    connections.connect(),
                                    ObjectNames.of(source, logId).slot())
                            .requireIntactAt(PostgresPosition.decode(stored).lsn())));
        }
    }
}
