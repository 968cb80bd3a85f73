package dev.cistern.connect;

import dev.cistern.client.ClientException;
import dev.cistern.client.KeptRows;
import dev.cistern.client.MessageSubscription;
import dev.cistern.client.Subscription;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The connector's requests to its store. Thread-safe. */
final class StoreSession {
    private static final int CONFLICT = 409;
    private static final int GONE = 410;
    private static final int NOT_FOUND = 404;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);
    private static final Map<String, String> PARTIAL = Map.of("partial", "true");

    private final ConnectorSettings settings;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    StoreSession(ConnectorSettings settings) {
        this.settings = settings;
    }

    /** Decides where a connector without an offset begins. Its consumer may have an offset, from a run that committed no record. */
    SourcePosition findStart() throws InterruptedException {
        SourcePosition configured = configuredStart();
        try {
            return positionOf(at(configured).consumer(settings.consumer()), configured.needsRows());
        } catch (ClientException e) {
            if (e.status() != GONE) {
                throw e;
            }
            return configured;
        }
    }

    /** Resolves {@code from}. The log before the kept rows is skipped only if they hold all of the connector's tables. */
    SourcePosition configuredStart() throws InterruptedException {
        if (!settings.startsAtEarliest()) {
            return positionOf(settings.withStart(builder()), false);
        }
        try (KeptRows rows = (settings.includesAllTables() ? builder().include("*.*") : builder())
                .openRows(LineParser.FORMAT, Map.of())) {
            return new SourcePosition(rows.logId(), rows.nextOffset(), 0, true);
        } catch (ClientException e) {
            if (e.status() != CONFLICT) {
                throw e;
            }
        }
        // This request fails while a kept table is incomplete, and the search then starts again.
        builder().openRows(LineParser.FORMAT, PARTIAL).close();
        return positionOf(builder(), true);
    }

    /** Opens the log. If retention has removed the position, the consumer's offset tells whether the connector missed anything. */
    MessageSubscription openLog(SourcePosition position) throws InterruptedException {
        try {
            return openAt(position);
        } catch (ClientException removed) {
            if (removed.status() != GONE) {
                throw removed;
            }
            try {
                return at(position).consumer(settings.consumer()).openMessages(LineParser.FORMAT);
            } catch (ClientException e) {
                throw e.status() == GONE || e.status() == NOT_FOUND ? removed : e;
            }
        }
    }

    MessageSubscription openAt(SourcePosition position) throws InterruptedException {
        return at(position).openMessages(LineParser.FORMAT);
    }

    /** Opens the kept rows as they were at a position. Empty if the store cannot go back to it. */
    Optional<KeptRows> openPastRows(SourcePosition position) throws InterruptedException {
        try {
            KeptRows past = builder()
                    .openRows(
                            LineParser.FORMAT,
                            Map.of(
                                    "partial",
                                    "true",
                                    "logId",
                                    position.logId(),
                                    "at",
                                    String.valueOf(position.offset())));
            if (past.nextOffset() == position.offset() && position.skip() == 0) {
                return Optional.of(past);
            }
            past.close();
            return Optional.empty();
        } catch (ClientException refused) {
            return Optional.empty();
        }
    }

    KeptRows openCurrentRows(String logId) throws InterruptedException {
        return builder().openRows(LineParser.FORMAT, Map.of("partial", "true", "logId", logId));
    }

    /** Keeps retention from removing the records from a position on. */
    void hold(SourcePosition position) throws InterruptedException {
        builder().consumer(settings.consumer()).giveUpAfter(COMMIT_TIMEOUT).commit(position.logId(), position.offset());
    }

    private Subscription.Builder at(SourcePosition position) {
        return builder().logId(position.logId()).from(position.offset());
    }

    private static SourcePosition positionOf(Subscription.Builder start, boolean needsRows)
            throws InterruptedException {
        try (MessageSubscription log = start.openMessages(LineParser.FORMAT)) {
            return new SourcePosition(log.logId(), log.position(), 0, needsRows);
        }
    }

    private Subscription.Builder builder() {
        return settings.subscription(http);
    }
}
