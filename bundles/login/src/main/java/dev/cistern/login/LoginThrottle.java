package dev.cistern.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongSupplier;

/** Makes a client wait after its wrong passwords, twice as long after each. Thread-safe. */
final class LoginThrottle {
    private static final int FREE_FAILURES = 5;
    private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final Duration MEMORY = Duration.ofMinutes(15);
    private static final int MAX_CLIENTS = 10_000;

    private record Failures(int count, long lastNanos, UUID lastPasswordHash) {}

    private final LongSupplier clock;

    /** The one that failed longest ago comes first. */
    private final Map<String, Failures> byClient = new LinkedHashMap<>();

    LoginThrottle(LongSupplier clock) {
        this.clock = clock;
    }

    /**
     * Counts an attempt whose password has been checked, and returns false if the client must not learn the result. The
     * decision and the count are one step, so that attempts in parallel get no more answers than attempts in turn.
     */
    synchronized boolean admit(String client, String password, boolean correct) {
        if (mustWait(client)) {
            return false;
        }
        if (correct) {
            byClient.remove(client);
        } else {
            countFailure(client, password);
        }
        return true;
    }

    synchronized boolean mustWait(String client) {
        Failures failures = byClient.get(client);
        return failures != null
                && failures.count >= FREE_FAILURES
                && clock.getAsLong() - failures.lastNanos < waitNanos(failures.count);
    }

    /** A program that repeats an outdated password is not guessing, and must not lock its user out. */
    private void countFailure(String client, String password) {
        UUID hash = UUID.nameUUIDFromBytes(password.getBytes(UTF_8));
        Failures former = byClient.get(client);
        if (former != null && former.lastPasswordHash.equals(hash)) {
            return;
        }
        byClient.remove(client);
        long now = clock.getAsLong();
        byClient.put(
                client,
                new Failures(
                        former == null || now - former.lastNanos > MEMORY.toNanos() ? 1 : former.count + 1, now, hash));
        if (byClient.size() > MAX_CLIENTS) {
            byClient.remove(byClient.keySet().iterator().next());
        }
    }

    private static long waitNanos(int failures) {
        return Math.min(LONGEST_WAIT.toNanos(), FIRST_WAIT.toNanos() << Math.min(failures - FREE_FAILURES, Short.SIZE));
    }
}
