package dev.cistern.itests.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** Waits on conditions. The harness uses no assertion library, so that it also runs inside the container. */
public final class Await {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private Await() {}

    /** The first value that is wanted. A probe that throws is tried again. */
    public static <T> T value(String what, Callable<T> probe, Predicate<T> wanted) {
        return value(what, PATIENCE, probe, wanted);
    }

    public static <T> T value(String what, Duration patience, Callable<T> probe, Predicate<T> wanted) {
        long deadline = System.nanoTime() + patience.toNanos();
        Object last = null;
        while (System.nanoTime() < deadline) {
            try {
                T value = probe.call();
                if (wanted.test(value)) {
                    return value;
                }
                last = value;
            } catch (Exception e) {
                last = e;
            }
            pause(Duration.ofMillis(25));
        }
        throw new AssertionError("Gave up waiting for " + what + "; last saw " + last);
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

    public static <T> T unchecked(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
