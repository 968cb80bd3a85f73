package dev.cistern.client;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Exponential backoff between attempts to reach Cistern, with a limit on the length of an outage. Not thread-safe, but
 * any thread may end a wait by counting down the {@code closing} latch.
 */
final class RetryPolicy {
    private static final System.Logger LOG = System.getLogger(Subscription.class.getName());
    private static final Duration INITIAL_BACKOFF = Duration.ofMillis(50);
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(3);

    private final String url;
    private final Duration maxOutage;
    private final CountDownLatch closing;
    private @Nullable Deadline giveUpAt;
    private Deadline nextAttempt = new Deadline(Duration.ZERO);
    private Duration backoff = INITIAL_BACKOFF;

    RetryPolicy(String url, Duration maxOutage, CountDownLatch closing) {
        this.url = url;
        this.maxOutage = maxOutage;
        this.closing = closing;
    }

    static ClientException unreachable(String url, IOException failure) {
        return new ClientException(
                0,
                "Cannot reach " + url + ": " + causeOf(failure) + ". Check the address, and that Cistern is running.",
                failure);
    }

    private static String causeOf(IOException failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        // The JDK's exception for a refused connection has no message.
        return requireNonNullElse(root.getMessage(), "no connection");
    }

    void recordSuccess() {
        giveUpAt = null;
        backoff = INITIAL_BACKOFF;
    }

    /** Schedules the next attempt, or throws {@link ClientException} if the outage has lasted too long. */
    void recordFailure(IOException failure) {
        requireOpen();
        if (giveUpAt == null) {
            giveUpAt = new Deadline(maxOutage);
            LOG.log(Level.WARNING, "Lost the connection to {0}, and will retry: {1}", url, causeOf(failure));
        }
        if (giveUpAt.nanosLeft() == 0) {
            throw unreachable(url, failure);
        }
        nextAttempt = new Deadline(backoff);
        backoff = Collections.min(List.of(backoff.multipliedBy(2), MAX_BACKOFF));
    }

    /** Waits until the next attempt is due. Returns false if the deadline passes first. */
    boolean awaitNextAttempt(Deadline deadline) throws InterruptedException {
        long nanosUntilAttempt = nextAttempt.nanosLeft();
        long nanosLeft = deadline.nanosLeft();
        if (closing.await(Math.min(nanosUntilAttempt, nanosLeft), TimeUnit.NANOSECONDS)) {
            requireOpen();
        }
        return nanosUntilAttempt <= nanosLeft;
    }

    void requireOpen() {
        if (closing.getCount() == 0) {
            throw new CancellationException("The subscription is closed");
        }
    }
}
