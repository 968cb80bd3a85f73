package dev.cistern.sink.http;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The waits between the attempts to deliver one batch. Not thread-safe. */
final class Backoff {
    private static final Duration FIRST = Duration.ofMillis(500);
    private static final Duration LONGEST = Duration.ofMinutes(1);

    /** A wrong clock or a mistake in the receiver must not stop the sink for good. */
    private static final Duration LONGEST_REQUESTED = Duration.ofDays(1);

    private Duration next = FIRST;

    /** Returns the next wait, which is no shorter than the receiver asks for with {@code Retry-After}. */
    Duration next(Optional<String> retryAfter, Instant now) {
        Duration own = next;
        next = Collections.min(List.of(next.multipliedBy(2), LONGEST));
        Duration requested =
                retryAfter.map(header -> parse(header.strip(), now)).orElse(Duration.ZERO);
        return Collections.max(List.of(own, Collections.min(List.of(requested, LONGEST_REQUESTED))));
    }

    private static Duration parse(String header, Instant now) {
        try {
            return header.matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(header))
                    : Duration.between(now, Instant.from(DateTimeFormatter.RFC_1123_DATE_TIME.parse(header)));
        } catch (DateTimeException malformed) {
            return Duration.ZERO;
        }
    }
}
