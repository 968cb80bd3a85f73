package dev.cistern.reader.postgres;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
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
import dev.cistern.reader.postgres.decode.LogicalMessages;
import dev.cistern.reader.postgres.decode.RelationCache;
import dev.cistern.reader.postgres.position.PostgresPosition;
import dev.cistern.reader.postgres.position.Timelines;
import dev.cistern.reader.postgres.schema.PublishedColumns;
import dev.cistern.reader.postgres.schema.RenameTracker;
import dev.cistern.reader.postgres.schema.ddl.DdlTracker;
import dev.cistern.reader.postgres.schema.ddl.StructureQueries;
import dev.cistern.reader.postgres.schema.ddl.TrackedTables;
import dev.cistern.reader.postgres.schema.publication.PublicationReconciler;
import dev.cistern.reader.postgres.schema.publication.PublicationSetting;
import dev.cistern.reader.postgres.schema.publication.Publications;
import dev.cistern.reader.postgres.schema.publication.UnsentChanges;
import dev.cistern.reader.postgres.snapshot.PostgresTableReader;
import dev.cistern.reader.postgres.snapshot.StreamOptions;
import dev.cistern.reader.postgres.snapshot.WalProgress;
import dev.cistern.reader.postgres.transaction.PostgresTransactionAssembler;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection attempt. It checks the server, the publications and the slot, and then streams changes until it fails
 * or is aborted. Between transactions it polls the catalogue, because the stream contains no DDL.
 *
 * <p>The capture thread calls {@link #run}. Other threads call {@link #abort}, {@link #durable} and
 * {@link #openTables}.
 */
final class PostgresReader implements SourceReader {
    static final String RETAINED_WAL = "retainedWalBytes";

    /** Identifies the running instance. The system identifier cannot, since a restored backup has the same one. */
    private static final String INSTANCE =
            "SELECT current_database() || ' ' || extract(epoch FROM pg_postmaster_start_time())";

    private static final long MIN_POLL_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final long MAX_POLL_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(25);

    /** A poll blocks capture and is slow with thousands of tables, so the interval is this many times its duration. */
    private static final int INTERVAL_PER_POLL_DURATION = 60;

    private record Identity(String cluster, long timeline) {}

    private final Source source;
    private final Capture capture;
    private final PostgresConnections connections;
    private final StandbyFeedback feedback = new StandbyFeedback();
    private final WalProgress progress = new WalProgress();
    private volatile @Nullable StreamOptions options;

    PostgresReader(Source source, Capture capture) {
        this.source = source;
        this.capture = capture;
        connections = new PostgresConnections(PostgresEndpoint.of(source));
    }

    @Override
    public void run() {
        try (connections) {
            PostgresSession session = connections.connect();
            int version = session.requireLogicalDecoding();
            PostgresSession replication = connections.connectForReplication();
            Identity identity = replication.queryOne(
                    "IDENTIFY_SYSTEM", row -> new Identity(row.getString("systemid"), row.getLong("timeline")));
            Timelines timelines = replication.timelines(identity.timeline);
            ObjectNames names = ObjectNames.of(source, capture.logId());
            Optional<PostgresPosition> resumed = new PostgresStartResolver(
                            capture, session, names, identity.cluster, source.path(), timelines, version)
                    .resolve();
            ReplicationSlot slot = new ReplicationSlot(session, names.slot());
            Publications publications =
                    source.settings().get(PublicationSetting.SETTING).create(session, names, version);
            RenameTracker renames = new RenameTracker(session, capture.state(), capture.lineage(), source.path());
            PublicationReconciler reconciler =
                    new PublicationReconciler(capture, publications, source.path(), renames, progress::hasPassed);
            resumed.ifPresent(position -> reconciler.resume());
            PublishedColumns published = new PublishedColumns(version, publications.names());
            TrackedTables tracked = new TrackedTables(capture.state());
            DdlTracker ddl = new DdlTracker(
                    new StructureQueries(session, source.path(), published),
                    tracked,
                    capture::matchesFilter,
                    reconciler::rowsSkipped);
            PostgresPosition from = resumed.orElseGet(
                    () -> new PostgresPosition(identity.cluster, source.path(), createSlot(slot, reconciler, ddl)));
            // The reader polls a held slot, because retries with backoff could take twice as long to find it free.
            if (!slot.awaitRelease()) {
                throw CisternException.retry(
                        "The slot " + slot.name() + " is being read by another connection",
                        "Stop the other reader, which may be a copy of this store");
            }
            if (version >= ReplicationSlot.FAILOVER_SINCE) {
                slot.enableFailover(replication);
            }
            capture.reportServerIdentity("postgres " + identity.cluster + " " + source.path() + "\n"
                    + session.queryOne(INSTANCE, row -> row.getString(1)));
            feedback.poll(session);
            try (ReplicationStream stream = new ReplicationStream(replication, feedback)) {
                LogicalMessages messages = LogicalMessages.of(source);
                stream.start(
                        names.slot(),
                        from.lsn(),
                        publications.names(),
                        version,
                        !messages.prefixes().isEmpty());
                PostgresTransactionAssembler assembler = new PostgresTransactionAssembler(
                        capture,
                        new RelationCache(session, capture, source.path(), renames),
                        ddl,
                        progress,
                        messages,
                        from);
                options = new StreamOptions(source.path(), published, tracked);
                CataloguePoll catalogue = new CataloguePoll(
                        session,
                        reconciler,
                        ddl,
                        new UnsentChanges(session, capture.state(), InstantSource.system()),
                        progress);
                StandbyWait standbyWait = new StandbyWait(slot, capture);
                Runnable poll = () -> {
                    catalogue.run(assembler);
                    feedback.poll(session);
                    standbyWait.poll(assembler.lsn());
                    capture.report(RETAINED_WAL, slot.retainedBytes());
                };
                poll.run();
                capture.started(from);
                follow(stream, assembler, poll);
            }
        }
    }

    @Override
    public TableReader openTables() {
        return new PostgresTableReader(
                new PostgresConnections(PostgresEndpoint.of(source)), requireNonNull(options), progress);
    }

    @Override
    public void abort() {
        connections.close();
    }

    @Override
    public void durable(Position position) {
        feedback.durable(PostgresPosition.decode(position).lsn());
    }

    /** Returns the LSN at which the new slot starts. */
    private long createSlot(ReplicationSlot slot, PublicationReconciler reconciler, DdlTracker ddl) {
        // Decoding sees the catalogue as of each change, so the publications must exist before the slot.
        reconciler.initialize();
        ddl.initialize();
        capture.warn("slot", "The slot is being created, which waits for running write transactions to end.");
        long lsn = slot.create();
        capture.warn("slot", null);
        return lsn;
    }

    private static void follow(ReplicationStream stream, PostgresTransactionAssembler assembler, Runnable poll) {
        long dueNanos = System.nanoTime() + MIN_POLL_INTERVAL_NANOS;
        while (true) {
            stream.next(assembler);
            if (!assembler.isBetweenTransactions()) {
                continue;
            }
            assembler.storeDueDdl();
            if (System.nanoTime() - dueNanos > 0) {
                long startNanos = System.nanoTime();
                poll.run();
                long endNanos = System.nanoTime();
                long intervalNanos =
                        Math.min(MAX_POLL_INTERVAL_NANOS, (endNanos - startNanos) * INTERVAL_PER_POLL_DURATION);
                dueNanos = endNanos + Math.max(MIN_POLL_INTERVAL_NANOS, intervalNanos);
            }
        }
    }
}
