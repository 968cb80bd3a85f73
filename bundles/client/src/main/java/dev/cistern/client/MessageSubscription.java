package dev.cistern.client;

import java.time.Duration;
import java.util.Optional;

/**
 * Follows a store's log in any format. It returns each line once and in order, even if a connection breaks between two lines of
 * one record. Lines for {@code gap} and {@code statement} records are returned like any other. Threads and failures are
 * as for {@link Subscription}.
 */
public final class MessageSubscription implements AutoCloseable {
    private final Subscription subscription;
    private final ReconnectingReader reader;

    MessageSubscription(Subscription subscription, ReconnectingReader reader) {
        this.subscription = subscription;
        this.reader = reader;
    }

    /** Returns the next line, or empty if none arrives within the timeout. */
    public Optional<Message> poll(Duration timeout) throws InterruptedException {
        return Optional.ofNullable(reader.next(new Deadline(timeout)));
    }

    public String logId() {
        return subscription.logId();
    }

    /** The offset of the first record of which a line may be yet to come. */
    public long position() {
        return reader.nextOffset();
    }

    /** Durably stores {@link #position} as the consumer's offset. After a restart, the last record's lines may come again. */
    public void commit() throws InterruptedException {
        subscription.commit(position());
    }

    @Override
    public void close() {
        subscription.close();
    }
}
