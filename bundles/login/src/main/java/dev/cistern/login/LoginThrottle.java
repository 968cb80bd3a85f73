package dev.cistern.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * Locks a client out after repeated wrong passwords, for a time that doubles with each further failure. Thread-safe.
 */
final class LoginThrottle {
    private static final int FAILURES_BEFORE_LOCKOUT = 5;
    private static final Duration MIN_LOCKOUT = Duration.ofSeconds(1);
    private static final Duration MAX_LOCKOUT = Duration.ofMinutes(1);
    private static final Duration FAILURE_EXPIRY = Duration.ofMinutes(15);
    private static final int MAX_CLIENTS = 10_000;

    private record Failures(int count, long lastNanos, UUID lastPasswordHash) {}

    private final LongSupplier clock;

    /** Ordered by each client's last failure, oldest first, so that the first entry is the one to evict. */
    private final Map<String, Failures> byClient = new LinkedHashMap<>();

    LoginThrottle(LongSupplier clock) {
        this.clock = clock;
    }

    /**
     * Counts an attempt whose password has been checked, and returns false if the client is locked out and must not
     * learn the result. Deciding and counting are atomic, so parallel attempts learn no more than sequential attempts.
     */
    synchronized boolean admit(String client, String password, boolean correct) {
        if (isLockedOut(client)) {
            return false;
        }
        if (correct) {
            byClient.remove(client);
        } else {
            countFailure(client, password);
        }
        return true;
    }

    synchronized boolean isLockedOut(String client) {
        Failures failures = byClient.get(client);
        return failures != null
                && failures.count >= FAILURES_BEFORE_LOCKOUT
                && clock.getAsLong() - failures.lastNanos < lockoutNanos(failures.count);
    }

    /**
     * Does not count a repeat of the last wrong password. A program that retries an outdated password is not guessing,
     * and must not lock its user out.
     */
    private void countFailure(String client, String password) {
        UUID hash = UUID.nameUUIDFromBytes(password.getBytes(UTF_8));
        Failures previous = byClient.get(client);
        if (previous != null && previous.lastPasswordHash.equals(hash)) {
            return;
        }
        byClient.remove(client);
        long now = clock.getAsLong();
        int count = previous == null || now - previous.lastNanos > FAILURE_EXPIRY.toNanos() ? 1 : previous.count + 1;
        byClient.put(client, new Failures(count, now, hash));
        if (byClient.size() > MAX_CLIENTS) {
            byClient.remove(byClient.keySet().iterator().next());
        }
    }

    private static long lockoutNanos(int failures) {
        int doublings = Math.min(failures - FAILURES_BEFORE_LOCKOUT, Short.SIZE);
        return Math.min(MAX_LOCKOUT.toNanos(), MIN_LOCKOUT.toNanos() << doublings);
    }
}
