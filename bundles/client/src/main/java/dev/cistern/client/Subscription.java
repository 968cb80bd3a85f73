package dev.cistern.client;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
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
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a store's log. It returns each record once and in order, across lost connections and restarts of Cistern.
 * Read it either by records or by transactions, but do not mix the two.
 *
 * <p>Use a subscription from one thread. Any thread may close it, which ends a waiting call with a {@link
 * CancellationException}. Transient failures are retried, and permanent ones throw {@link ClientException}.
 */
public final class Subscription implements AutoCloseable {
    private final StoreApi api;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final RetryPolicy commitRetryPolicy;
    private final ReconnectingReader reader;
    private final String logId;
    private final @Nullable String consumer;
    private final long transactionLimit;

    /** The changes of the current transaction, buffered until its commit arrives. */
    private final List<ChangeRecord> pendingChanges = new ArrayList<>();

    private long pendingBytes;
    private boolean inTransaction;
    private long position;

    private Subscription(Builder builder, StoreApi api, StartPosition start, Map<String, String> query) {
        this.api = api;
        logId = start.logId();
        consumer = builder.start.get("consumer");
        transactionLimit = builder.transactionLimit;
        position = start.offset();
        commitRetryPolicy = new RetryPolicy(api.toString(), builder.maxOutage, closing);
        Map<String, String> parameters = new LinkedHashMap<>(query);
        parameters.put("logId", logId);
        reader = new ReconnectingReader(
                api, parameters, position, new RetryPolicy(api.toString(), builder.maxOutage, closing));
    }

    /**
     * Starts building a subscription to a store. The address is Cistern's, such as {@code http://localhost:8181}. For a cluster,
     * give the members' addresses with commas between them. The subscription moves to the next whenever one fails.
     */
    public static Builder to(String address, String store) {
        List<String> addresses =
                Stream.of(address.split(",", -1)).map(String::strip).toList();
        if (!addresses.stream().allMatch(each -> each.matches("https?://[^/@?#\\s]+(/[^?#\\s]*)?"))) {
            throw new IllegalArgumentException(
                    "The address must look like http://localhost:8181. Pass credentials to login().");
        }
        return new Builder(addresses.stream().map(URI::create).toList(), store);
    }

    /** Waits for the next record. */
    public ChangeRecord next() throws InterruptedException {
        return read(Deadline.never()).orElseThrow();
    }

    /** Returns the next record, or empty if none arrives within the timeout. */
    public Optional<ChangeRecord> poll(Duration timeout) throws InterruptedException {
        return read(new Deadline(timeout));
    }

    /** Waits for the next whole transaction. */
    public Transaction nextTransaction() throws InterruptedException {
        return readTransaction(Deadline.never()).orElseThrow();
    }

    /**
     * Returns the next whole transaction, or empty if its commit does not arrive within the timeout. The records
     * received so far are kept for the next call.
     */
    public Optional<Transaction> pollTransaction(Duration timeout) throws InterruptedException {
        return readTransaction(new Deadline(timeout));
    }

    /** The id of the log that this subscription's offsets belong to. */
    public String logId() {
        return logId;
    }

    /**
     * The offset after the last whole transaction that was returned. The position also advances past transactions that
     * the table filter leaves out.
     */
    public long position() {
        return position;
    }

    /** Durably stores {@link #position} as the consumer's offset. Call it once all earlier records are processed. */
    public void commit() throws InterruptedException {
        commit(position);
    }

    /** Durably stores the offset at which the consumer resumes, such as a {@link Transaction#nextOffset}. */
    public void commit(long nextOffset) throws InterruptedException {
        if (consumer == null) {
            throw new IllegalStateException("Only a consumer has an offset to commit. Call consumer() on the builder.");
        }
        while (commitRetryPolicy.awaitNextAttempt(Deadline.never())) {
            StreamingResponse response = api.putOffset(consumer, logId, nextOffset);
            try {
                api.awaitSuccess(response, Deadline.never());
                response.skipRest();
                commitRetryPolicy.recordSuccess();
                return;
            } catch (IOException e) {
                api.failOver();
                commitRetryPolicy.recordFailure(e);
            } finally {
                api.release(response);
            }
        }
    }

    /** Closes the connection without committing an offset. */
    @Override
    public void close() {
        closing.countDown();
        api.close();
    }

    private Optional<ChangeRecord> read(Deadline deadline) throws InterruptedException {
        Message line = reader.next(deadline);
        ChangeRecord record = line == null ? null : ChangeRecord.of(line);
        if (record != null) {
            reader.finishRecord();
            inTransaction = record.op() != Op.COMMIT;
        }
        if (!inTransaction) {
            position = reader.nextOffset();
        }
        if (record != null && record.op() == Op.GAP) {
            throw new GapException(record);
        }
        return Optional.ofNullable(record);
    }

    private Optional<Transaction> readTransaction(Deadline deadline) throws InterruptedException {
        while (pendingBytes <= transactionLimit) {
            ChangeRecord record = read(deadline).orElse(null);
            if (record == null) {
                return Optional.empty();
            } else if (record.op() == Op.COMMIT) {
                Transaction transaction = new Transaction(pendingChanges, record);
                pendingChanges.clear();
                pendingBytes = 0;
                return Optional.of(transaction);
            } else if (record.op() != Op.BEGIN) {
                pendingChanges.add(record);
                pendingBytes += record.jsonBytes();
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
        private static final long DEFAULT_TRANSACTION_LIMIT_BYTES = 32 << 20;
        private static final int NOT_FOUND = 404;

        private final List<URI> addresses;
        private final String store;
        private final Map<String, String> start = new LinkedHashMap<>(Map.of("from", "earliest", "limit", "0"));
        private final Map<String, String> filter = new LinkedHashMap<>();
        private String user = "";
        private String password = "";
        private long transactionLimit = DEFAULT_TRANSACTION_LIMIT_BYTES;
        private Duration maxOutage = ChronoUnit.FOREVER.getDuration();
        private @Nullable HttpClient http;

        private Builder(List<URI> addresses, String store) {
            this.addresses = addresses;
            this.store = store;
        }

        public Builder login(String name, String secret) {
            user = name;
            password = secret;
            return this;
        }

        /** Starts at this consumer's stored offset if it has one, and enables {@link Subscription#commit()}. */
        public Builder consumer(String id) {
            start.put("consumer", id);
            return this;
        }

        /**
         * Requires this log id. This detects a store that was deleted and created again while your program was not
         * running.
         */
        public Builder logId(String id) {
            start.put("logId", id);
            return this;
        }

        /** Starts at this offset, unless the consumer has a stored one. The default is the earliest record. */
        public Builder from(long offset) {
            return startAt("from", String.valueOf(offset));
        }

        /** Like {@link #from}, but starts at the end of the log. */
        public Builder fromLatest() {
            return startAt("from", "latest");
        }

        /** Like {@link #from}, but starts at the first transaction that committed at or after the given time. */
        public Builder since(Instant time) {
            return startAt("since", time.toString());
        }

        /** Reads only the tables that match these patterns, such as {@code shop.orders, shop.item*}. */
        public Builder include(String patterns) {
            filter.put("include", patterns);
            return this;
        }

        /** Leaves out the tables that match these patterns. */
        public Builder exclude(String patterns) {
            filter.put("exclude", patterns);
            return this;
        }

        /** Limits the size of one {@link Transaction}, in bytes of JSON. The default is 32 MB. */
        public Builder transactionLimit(long bytes) {
            transactionLimit = bytes;
            return this;
        }

        /** Limits how long Cistern may be unreachable before a call fails. By default, calls retry forever. */
        public Builder giveUpAfter(Duration outage) {
            maxOutage = outage;
            return this;
        }

        /** Uses your own HTTP client, for example for TLS settings or a proxy. */
        public Builder httpClient(HttpClient client) {
            http = client;
            return this;
        }

        /**
         * Resolves the start offset and the log id. Unlike later calls, this fails at once if Cistern is unreachable.
         */
        public Subscription open() throws InterruptedException {
            StoreApi api = connect();
            return new Subscription(this, api, StartPosition.of(api, withFilter(start)), filter);
        }

        /** Like {@link #open}, for the lines of a format such as {@code debezium-json}. */
        public MessageSubscription openMessages(String format) throws InterruptedException {
            StoreApi api = connect();
            Map<String, String> query = withFilter(Map.of("format", format));
            Map<String, String> first = new LinkedHashMap<>(start);
            first.putAll(query);
            Subscription subscription = new Subscription(this, api, StartPosition.of(api, first), query);
            return new MessageSubscription(subscription, subscription.reader);
        }

        /** Requests the kept rows in a format. The options are further parameters of that request, such as {@code at}. */
        public KeptRows openRows(String format, Map<String, String> options) throws InterruptedException {
            StoreApi api = connect();
            Map<String, String> query = withFilter(options);
            query.put("format", format);
            return KeptRows.open(api, () -> api.rows(query));
        }

        /** Durably stores the consumer's offset in a log, without reading from it. */
        public void commit(String logId, long nextOffset) throws InterruptedException {
            try (Subscription unread =
                    new Subscription(this, connect(), new StartPosition(logId, nextOffset), filter)) {
                unread.commit();
            }
        }

        /**
         * Like {@link #open}, but first passes each of the store's kept rows to the action, as a {@link Op#READ} record. The
         * subscription then starts with the first change that those rows do not reflect. A consumer that has a stored offset
         * gets no rows, and resumes there. If this method throws, discard the rows that the action has received.
         */
        public Subscription openWithRows(Consumer<ChangeRecord> action) throws InterruptedException {
            StoreApi api = connect();
            Map<String, String> stored = new LinkedHashMap<>(start);
            stored.keySet().removeAll(Set.of("from", "since"));
            try {
                StartPosition resumed = StartPosition.of(api, withFilter(stored));
                if (start.containsKey("consumer")) {
                    return new Subscription(this, api, resumed, filter);
                }
            } catch (ClientException e) {
                if (e.status() != NOT_FOUND) {
                    throw e;
                }
            }
            return new Subscription(this, api, StartPosition.afterRows(api, filter, action), filter);
        }

        private StoreApi connect() {
            HttpClient client = http != null
                    ? http
                    : HttpClient.newBuilder()
                            .version(HttpClient.Version.HTTP_1_1)
                            .build();
            return new StoreApi(client, addresses, store, user, password);
        }

        private Map<String, String> withFilter(Map<String, String> parameters) {
            Map<String, String> all = new LinkedHashMap<>(parameters);
            all.putAll(filter);
            return all;
        }

        private Builder startAt(String parameter, String value) {
            start.keySet().removeAll(Set.of("from", "since"));
            start.put(parameter, value);
            return this;
        }
    }
}
