package dev.cistern.client;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Spaces the attempts to reach Cistern, and says when to give up. */
final class RetryPolicy {
    private static final System.Logger LOG = System.getLogger(Subscription.class.getName());
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(3);

    private final String place;
    private final Duration patience;
    private final CountDownLatch closing;
    private @Nullable Deadline outage;
    private Deadline nextAttempt = new Deadline(Duration.ZERO);
    private Duration pause = FIRST_PAUSE;

    RetryPolicy(String place, Duration patience, CountDownLatch closing) {
        this.place = place;
        this.patience = patience;
        this.closing = closing;
    }

    static ClientException unreachable(String place, IOException failure) {
        return new ClientException(
                0,
                "Cannot reach " + place + ": " + causeOf(failure) + ". Check the address, and that Cistern is running.",
                failure);
    }

    private static String causeOf(IOException failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        // The JDK gives a refused connection no message.
        return requireNonNullElse(root.getMessage(), "no connection");
    }

    void succeeded() {
        outage = null;
        pause = FIRST_PAUSE;
    }

    void failed(IOException failure) {
        requireOpen();
        if (outage == null) {
            outage = new Deadline(patience);
            LOG.log(System.Logger.Level.WARNING, "Lost {0}, and will try again: {1}", place, causeOf(failure));
        }
        if (outage.nanosLeft() == 0) {
            throw unreachable(place, failure);
        }
        nextAttempt = new Deadline(pause);
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }

    /** False if the time ran out before the next attempt is due. */
    boolean awaitTurn(Deadline deadline) throws InterruptedException {
        long due = nextAttempt.nanosLeft();
        long left = deadline.nanosLeft();
        if (closing.await(Math.min(due, left), TimeUnit.NANOSECONDS)) {
            requireOpen();
        }
        return due <= left;
    }

    void requireOpen() {
        if (closing.getCount() == 0) {
            throw new CancellationException("The subscription is closed");
        }
    }
}
