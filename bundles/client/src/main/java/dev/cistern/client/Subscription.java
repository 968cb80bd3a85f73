package dev.cistern.client;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Follows a store. It yields each record once and in order, through lost connections and restarts of Cistern. Read it
 * either by records or by transactions.
 *
 * <p>One thread uses it. Any thread may close it, which ends a waiting call with a {@link CancellationException}. A call
 * throws {@link ClientException} for what trying again does not cure.
 */
public final class Subscription implements AutoCloseable {
    private final StoreApi api;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final RetryPolicy retries;
    private final ReconnectingReader follower;
    private final String logId;
    private final @Nullable String consumer;
    private final long transactionLimit;

    /** The changes so far of the transaction that is being gathered. */
    private final List<ChangeRecord> gathered = new ArrayList<>();

    private long gatheredBytes;
    private boolean inTransaction;
    private long position;

    private Subscription(Builder settings, StoreApi api, String logId, long start) {
        this.api = api;
        this.logId = logId;
        consumer = settings.start.get("consumer");
        transactionLimit = settings.transactionLimit;
        position = start;
        retries = new RetryPolicy(api.toString(), settings.patience, closing);
        Map<String, String> parameters = new LinkedHashMap<>(settings.filter);
        parameters.put("logId", logId);
        follower = new ReconnectingReader(
                api, parameters, start, new RetryPolicy(api.toString(), settings.patience, closing));
    }

    /** The address is Cistern's, such as {@code http://localhost:8181}. */
    public static Builder to(String address, String store) {
        if (!address.strip().matches("https?://[^/@?#\\s]+(/[^?#\\s]*)?")) {
            throw new IllegalArgumentException(
                    "Cistern's address is not one like http://localhost:8181. Give the login apart.");
        }
        return new Builder(URI.create(address.strip()), store);
    }

    /** Waits for the next record. */
    public ChangeRecord next() throws InterruptedException {
        return read(Deadline.never()).orElseThrow();
    }

    /** The next record, unless none comes in time. */
    public Optional<ChangeRecord> poll(Duration timeout) throws InterruptedException {
        return read(new Deadline(timeout));
    }

    /** Waits for the next whole transaction. */
    public Transaction nextTransaction() throws InterruptedException {
        return gather(Deadline.never()).orElseThrow();
    }

    /** The next whole transaction, unless it does not come in time. The next call goes on with what has come of it. */
    public Optional<Transaction> pollTransaction(Duration timeout) throws InterruptedException {
        return gather(new Deadline(timeout));
    }

    /** The log that its offsets belong to. */
    public String logId() {
        return logId;
    }

    /** The offset after the last whole transaction that it has yielded. It also passes over those that a filter leaves out. */
    public long position() {
        return position;
    }

    /** Stores {@link #position} as the consumer's offset, durably. Call it once the work on all before it is safe. */
    public void commit() throws InterruptedException {
        commit(position);
    }

    /** Stores the offset at which the consumer is to go on, such as a {@link Transaction#nextOffset}. */
    public void commit(long nextOffset) throws InterruptedException {
        if (consumer == null) {
            throw new IllegalStateException("Only a consumer has an offset. Name one when you open the subscription.");
        }
        while (retries.awaitTurn(Deadline.never())) {
            StreamingResponse answer = api.putOffset(consumer, logId, nextOffset);
            try {
                api.accepted(answer, Deadline.never());
                answer.skipRest();
                retries.succeeded();
                return;
            } catch (IOException e) {
                retries.failed(e);
            } finally {
                api.release(answer);
            }
        }
    }

    /** Commits nothing. */
    @Override
    public void close() {
        closing.countDown();
        api.close();
    }

    private Optional<ChangeRecord> read(Deadline deadline) throws InterruptedException {
        ChangeRecord record = follower.next(deadline);
        if (record != null) {
            inTransaction = record.op() != Op.COMMIT;
        }
        if (!inTransaction) {
            position = follower.nextOffset();
        }
        if (record != null && record.op() == Op.GAP) {
            throw new GapException(record);
        }
        return Optional.ofNullable(record);
    }

    private Optional<Transaction> gather(Deadline deadline) throws InterruptedException {
        while (gatheredBytes <= transactionLimit) {
            ChangeRecord record = read(deadline).orElse(null);
            if (record == null) {
                return Optional.empty();
            } else if (record.op() == Op.COMMIT) {
                Transaction whole = new Transaction(gathered, record);
                gathered.clear();
                gatheredBytes = 0;
                return Optional.of(whole);
            } else if (record.op() != Op.BEGIN) {
                gathered.add(record);
                gatheredBytes += record.size();
            }
        }
        throw new ClientException(
                0,
                "The transaction at offset " + position + " is larger than " + transactionLimit
                        + " bytes. Open a subscription with a higher transactionLimit, or read it by records.",
                null);
    }

    /** The settings of a subscription. */
    public static final class Builder {
        private static final long TRANSACTION_LIMIT = 32 << 20;

        private final URI address;
        private final String store;
        private final Map<String, String> start = new LinkedHashMap<>(Map.of("from", "earliest", "limit", "0"));
        private final Map<String, String> filter = new LinkedHashMap<>();
        private String user = "";
        private String password = "";
        private long transactionLimit = TRANSACTION_LIMIT;
        private Duration patience = ChronoUnit.FOREVER.getDuration();
        private @Nullable HttpClient http;

        private Builder(URI address, String store) {
            this.address = address;
            this.store = store;
        }

        public Builder login(String name, String secret) {
            user = name;
            password = secret;
            return this;
        }

        /** Starts at this consumer's offset if it has one, and lets {@link #commit} move it. */
        public Builder consumer(String id) {
            start.put("consumer", id);
            return this;
        }

        /** Refuses any other log, so that a store that was made anew while the program was down is noticed too. */
        public Builder logId(String id) {
            start.put("logId", id);
            return this;
        }

        /** Starts here, unless the consumer has an offset. By default it starts at the earliest record. */
        public Builder from(long offset) {
            return startAt("from", String.valueOf(offset));
        }

        /** As {@link #from}, at the end of the log. */
        public Builder fromLatest() {
            return startAt("from", "latest");
        }

        /** As {@link #from}, at the first transaction that committed at or after a time. */
        public Builder since(Instant time) {
            return startAt("since", time.toString());
        }

        /** Patterns of tables, such as {@code shop.orders, shop.item*}. */
        public Builder include(String patterns) {
            filter.put("include", patterns);
            return this;
        }

        public Builder exclude(String patterns) {
            filter.put("exclude", patterns);
            return this;
        }

        /** The most bytes of JSON that it gathers as one {@link Transaction}; 32 MB by default. */
        public Builder transactionLimit(long bytes) {
            transactionLimit = bytes;
            return this;
        }

        /** How long Cistern may stay out of reach before a call fails. By default it waits for ever. */
        public Builder giveUpAfter(Duration outage) {
            patience = outage;
            return this;
        }

        /** For TLS settings or a proxy. */
        public Builder httpClient(HttpClient client) {
            http = client;
            return this;
        }

        /** Learns where it starts. Unlike later calls, it fails at once if Cistern is out of reach. */
        public Subscription open() throws InterruptedException {
            HttpClient client = http != null
                    ? http
                    : HttpClient.newBuilder()
                            .version(HttpClient.Version.HTTP_1_1)
                            .build();
            StoreApi api = new StoreApi(client, address, store, user, password);
            Map<String, String> parameters = new LinkedHashMap<>(start);
            parameters.putAll(filter);
            StreamingResponse answer = api.records(parameters);
            try {
                HttpResponse.ResponseInfo head = requireNonNull(api.accepted(answer, Deadline.never()));
                Optional<String> log = head.headers().firstValue("Cistern-Log-Id");
                if (log.isEmpty()
                        || !(JsonReader.object(requireNonNull(answer.line(Deadline.never())))
                                        .get("nextOffset")
                                instanceof Long offset)) {
                    throw new IOException("The answer is not Cistern's");
                }
                return new Subscription(this, api, log.get(), offset);
            } catch (IOException e) {
                throw RetryPolicy.unreachable(api.toString(), e);
            } finally {
                api.release(answer);
            }
        }

        private Builder startAt(String parameter, String value) {
            start.keySet().removeAll(Set.of("from", "since"));
            start.put(parameter, value);
            return this;
        }
    }
}
