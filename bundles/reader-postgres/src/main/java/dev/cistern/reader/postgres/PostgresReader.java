package dev.cistern.reader.postgres;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresConnections;
import dev.cistern.reader.postgres.connection.PostgresEndpoint;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.connection.ReplicationSlot;
import dev.cistern.reader.postgres.connection.ReplicationStream;
import dev.cistern.reader.postgres.connection.StandbyFeedback;
import dev.cistern.reader.postgres.decode.RelationCache;
import dev.cistern.reader.postgres.position.Lsn;
import dev.cistern.reader.postgres.position.PostgresPosition;
import dev.cistern.reader.postgres.position.Timelines;
import dev.cistern.reader.postgres.schema.RenameTracker;
import dev.cistern.reader.postgres.schema.publication.PublicationReconciler;
import dev.cistern.reader.postgres.schema.publication.PublicationSetting;
import dev.cistern.reader.postgres.schema.publication.Publications;
import dev.cistern.reader.postgres.snapshot.PostgresTableReader;
import dev.cistern.reader.postgres.snapshot.StreamOptions;
import dev.cistern.reader.postgres.snapshot.WalProgress;
import dev.cistern.reader.postgres.transaction.PostgresTransactionAssembler;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One attempt: checks the server, its publications and the slot, and reads messages until something fails. */
final class PostgresReader implements SourceReader {
    static final String RETAINED_WAL = "retainedWalBytes";

    /** A restored backup has the same system identifier. */
    private static final String INSTANCE =
            "SELECT current_database() || ' ' || extract(epoch FROM pg_postmaster_start_time())";

    private static final String TIMELINES_KEY = "timelines";
    private static final long LOOK_AROUND_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(15);

    /** Among thousands of tables a look takes long, and it holds capture up. */
    private static final int PAUSE_PER_LOOK = 20;

    private record Identity(String cluster, long timeline) {}

    private final Source source;
    private final Capture capture;
    private final PostgresConnections server;
    private final StandbyFeedback acknowledgements = new StandbyFeedback();
    private final WalProgress trail = new WalProgress();
    private volatile @Nullable StreamOptions subscription;

    PostgresReader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        server = new PostgresConnections(PostgresEndpoint.of(source));
    }

    @Override
    public void run() {
        try {
            PostgresSession sql = server.connect();
            int version = sql.requireLogicalDecoding();
            PostgresSession replication = server.connectForReplication();
            Identity identity = replication
                    .rows("IDENTIFY_SYSTEM", row -> new Identity(row.getString("systemid"), row.getLong("timeline")))
                    .get(0);
            Timelines timelines = Timelines.of(replication, identity.timeline);
            Optional<PostgresPosition> stored = capture.storedPosition().map(PostgresPosition::decode);
            ObjectNames names = ObjectNames.of(capture.logId());
            ReplicationSlot slot = new ReplicationSlot(sql, names.slot());
            Publications publications =
                    source.settings().get(PublicationSetting.SETTING).on(sql, names, version);
            RenameTracker columns = new RenameTracker(sql, capture, source.path());
            PublicationReconciler tables =
                    new PublicationReconciler(sql, capture, publications, source.path(), columns, trail::hasPassed);
            PostgresPosition from;
            if (stored.isPresent() && capture.repositionTarget().isEmpty()) {
                from = stored.get();
                from.requireSource(identity.cluster, source.path());
                requireSameWal(from, timelines);
                slot.requireIntactAt(from.lsn());
                tables.resume();
            } else {
                if (stored.filter(position -> position.isIn(identity.cluster, source.path())
                                        && position.lsn() <= sharedUntil(timelines)
                                        && slot.isIntactAt(position.lsn()))
                                .isPresent()
                        && capture.repositionTarget().orElseThrow().isEmpty()) {
                    throw CisternException.conflict(
                            "The slot still holds all that follows the store's position",
                            "To give that up, reposition to now");
                }
                columns.keepOnlyOwnState(stored.filter(position -> position.isIn(identity.cluster, source.path()))
                        .isPresent());
                // Decoding sees the catalogue as it was at each change, so the publications must be older than the
                // slot.
                tables.begin();
                capture.warn(
                        "slot", "The slot is being made, which waits for the transactions that are writing to end.");
                from = new PostgresPosition(identity.cluster, source.path(), slot.create());
                capture.warn("slot", null);
            }
            capture.state().put(TIMELINES_KEY, timelines.encode());
            capture.identify("postgres " + identity.cluster + " " + source.path() + "\n"
                    + sql.rows(INSTANCE, row -> row.getString(1)).get(0));
            acknowledgements.review(sql);
            try (ReplicationStream stream = new ReplicationStream(replication, acknowledgements)) {
                stream.start(names.slot(), from.lsn(), publications.names(), version);
                PostgresTransactionAssembler interpreter = new PostgresTransactionAssembler(
                        capture, new RelationCache(sql, capture, source.path(), columns), trail, from);
                subscription = new StreamOptions(source.path(), publications.names(), version);
                lookAround(sql, tables, slot, interpreter, true);
                capture.started(from);
                follow(stream, interpreter, () -> lookAround(sql, tables, slot, interpreter, false));
            }
        } finally {
            server.close();
        }
    }

    @Override
    public TableReader openTables() {
        return new PostgresTableReader(
                new PostgresConnections(PostgresEndpoint.of(source)), requireNonNull(subscription), trail);
    }

    @Override
    public void abort() {
        server.close();
    }

    @Override
    public void durable(Position position) {
        acknowledgements.durable(PostgresPosition.decode(position).lsn());
    }

    /** The LSN up to which this server has the WAL that the store has read. */
    private long sharedUntil(Timelines server) {
        return capture.state()
                .get(TIMELINES_KEY)
                .map(Timelines::decode)
                .orElse(server)
                .sharedUntil(server);
    }

    private void requireSameWal(PostgresPosition position, Timelines server) {
        long shared = sharedUntil(server);
        if (position.lsn() > shared) {
            throw CisternException.fatal(
                    "The server left the store's timeline at " + Lsn.text(shared) + ", before the store's position "
                            + position.text()
                            + ". After such a promotion the log may hold commits that the server has lost",
                    "Go on after a gap with cdc:reposition, and take a snapshot; synchronized_standby_slots prevents it");
        }
    }

    private static void follow(
            ReplicationStream stream, PostgresTransactionAssembler interpreter, Runnable lookAround) {
        long dueNanos = System.nanoTime() + LOOK_AROUND_NANOS;
        while (true) {
            stream.next(interpreter);
            if (interpreter.isBetweenTransactions() && System.nanoTime() - dueNanos > 0) {
                long began = System.nanoTime();
                lookAround.run();
                long ended = System.nanoTime();
                dueNanos = ended
                        + Math.max(LOOK_AROUND_NANOS, Math.min(LONGEST_PAUSE_NANOS, (ended - began) * PAUSE_PER_LOOK));
            }
        }
    }

    private void lookAround(
            PostgresSession sql,
            PublicationReconciler tables,
            ReplicationSlot slot,
            PostgresTransactionAssembler interpreter,
            boolean first) {
        Map<TableId, String> gaps = tables.reconcile();
        trail.review(sql, first || !gaps.isEmpty(), tables.sent());
        interpreter.storeGaps(gaps);
        if (!gaps.isEmpty()) {
            tables.reconnectIfSenderIsStale();
        }
        acknowledgements.review(sql);
        capture.report(RETAINED_WAL, slot.retainedBytes());
    }
}
