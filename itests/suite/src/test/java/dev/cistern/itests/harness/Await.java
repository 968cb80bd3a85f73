package dev.cistern.itests.harness;

import java.time.DateTimeException;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** Polls for conditions. Uses no assertion library, so that it also works in tests that run inside the container. */
public final class Await {
    /** In a full run, the other JVM can be moving gigabytes on the same cores. */
    private static final Duration DEFAULT_TIMEOUT =
            Duration.ofMinutes("none".equals(System.getProperty("cistern.excluded")) ? 3 : 1);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(25);

    /** Exceptions that waiting cannot cure: bugs in a test or in Cistern, and the interrupt of a test's timeout. */
    private static final List<Class<? extends Exception>> NEVER_RETRIED = List.of(
            ArithmeticException.class,
            ClassCastException.class,
            DateTimeException.class,
            IllegalArgumentException.class,
            IndexOutOfBoundsException.class,
            InterruptedException.class,
            NoSuchElementException.class,
            NullPointerException.class,
            UnsupportedOperationException.class);

    /** A wait that ran out of time. Unlike other assertion errors, it does not show that any data is wrong. */
    public static final class TimeoutError extends AssertionError {
        private TimeoutError(String message, Throwable cause) {
            super(message, cause);
        }
    }

    private Await() {}

    public static <T> T value(String what, Callable<T> probe, Predicate<T> wanted) {
        return value(what, DEFAULT_TIMEOUT, probe, wanted);
    }

    /**
     * Polls the probe until its value satisfies the predicate, and returns that value.
     *
     * <p>An exception that can pass, such as a refused connection, an HTTP error or a missing file, is retried. A
     * programming error ends the wait at once. So does an {@link AssertionError}, which lets a probe check an invariant
     * on every poll; a state that is not reached yet belongs in the predicate.
     *
     * @throws TimeoutError with the first exception as its cause and the last result in its message
     */
    public static <T> T value(String what, Duration timeout, Callable<T> probe, Predicate<T> wanted) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        Exception firstFailure = null;
        Object lastResult;
        do {
            try {
                T value = probe.call();
                if (wanted.test(value)) {
                    return value;
                }
                lastResult = value;
            } catch (Exception e) {
                if (isNeverRetried(e)) {
                    throw new IllegalStateException("Failed while waiting for " + what + ": " + e, e);
                }
                firstFailure = firstFailure == null ? e : firstFailure;
                lastResult = e;
            }
            pause(POLL_INTERVAL);
        } while (System.nanoTime() - deadlineNanos < 0);

        TimeoutError timedOut = new TimeoutError(
                "Gave up waiting for " + what + "; last saw " + lastResult
                        + (firstFailure == null ? "" : "; the first failure was " + firstFailure),
                firstFailure);
        if (lastResult instanceof Exception lastFailure && lastFailure != firstFailure) {
            timedOut.addSuppressed(lastFailure);
        }
        throw timedOut;
    }

    public static void until(String what, Callable<Boolean> condition) {
        value(what, condition, Boolean::booleanValue);
    }

    public static void pause(Duration time) {
        unchecked(() -> {
            Thread.sleep(time.toMillis());
            return time;
        });
    }

    /** Runs the action, and wraps a checked exception in an {@link IllegalStateException}. */
    public static <T> T unchecked(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Looks through the wrapper that {@link #unchecked} or a nested wait adds, but not at a library's own causes. */
    private static boolean isNeverRetried(Throwable failure) {
        return failure instanceof IllegalStateException
                ? isNeverRetried(failure.getCause())
                : NEVER_RETRIED.stream().anyMatch(type -> type.isInstance(failure));
    }
}
