package dev.cistern.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.RecordRefusedException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** Translates Kafka's exceptions into failures with a cause and a remedy, and decides which of them to retry. */
final class KafkaErrors {
    private static final int MAX_KEY_CHARACTERS = 200;

    private KafkaErrors() {}

    static CisternException translate(RuntimeException failure, ClientSettings settings) {
        if (failure instanceof CisternException known) {
            return known;
        }
        String reason = "Kafka at " + settings.brokers() + ": " + rootMessage(failure);
        // A plaintext client reads the first bytes of a TLS response as a huge length, and its thread dies.
        if (reason.contains("thread has exited")) {
            return CisternException.fatal(
                    "The Kafka client cannot parse the response of " + settings.brokers(),
                    "Check url; if the broker expects TLS, set producer.security.protocol");
        }
        if (hasCause(failure, AuthenticationException.class)) {
            return new LoginRefusedException(reason, "Correct user, password, or the producer's sasl and ssl settings");
        }
        if (hasCause(failure, AuthorizationException.class)) {
            return CisternException.fatal(
                    reason, "Grant the rights that docs/sinks/kafka.md lists, and start the sink");
        }
        if (hasCause(failure, InvalidConfigurationException.class)
                || hasCause(failure, PolicyViolationException.class)
                || hasCause(failure, UnsupportedVersionException.class)
                || reason.contains("transaction timeout is larger")) {
            return CisternException.fatal(reason, "Correct the sink's settings or the broker's, and start the sink")
                    .because(failure);
        }
        return CisternException.retry(
                        reason,
                        "Check that the brokers are running, that url and producer.security.protocol match them, and that there are at least"
                                + " transaction.state.log.replication.factor brokers")
                .because(failure);
    }

    /** Translates a failure to create a client. That contacts no broker, so only an unresolved host name is retried. */
    static CisternException translateSetup(RuntimeException failure) {
        if (hasCause(failure, ConfigException.class) && rootMessage(failure).contains("No resolvable")) {
            return CisternException.retry("No broker's host name resolves", "Check url");
        }
        // The JAAS parser's message quotes the configuration, including the password, so it must not be shown.
        if (Stream.of(CisternException.rootOf(failure).getStackTrace())
                .anyMatch(frame -> frame.getClassName().contains(".Jaas"))) {
            return CisternException.fatal(
                    "The SASL login is missing or does not parse",
                    "Set user and password, or correct producer.sasl.jaas.config");
        }
        String causes = CisternException.chainOf(failure).stream()
                .map(cause -> requireNonNullElse(cause.getMessage(), cause.toString()))
                .distinct()
                .collect(Collectors.joining(": "));
        return CisternException.fatal(
                        causes,
                        "Correct the producer's settings. The jar of a class that they name belongs in drivers/kafka/")
                .because(failure);
    }

    static boolean isCausedByMessage(Throwable failure) {
        return isTooLarge(failure) || hasCause(failure, InvalidRecordException.class);
    }

    /** Converts a failure for which {@link #isCausedByMessage} holds into a refusal of the message's record. */
    static RecordRefusedException toRefusal(
            Exception failure, long offset, @Nullable TableId table, byte @Nullable [] rowKey) {
        boolean large = isTooLarge(failure);
        String key = rowKey == null
                ? ""
                : new String(rowKey, UTF_8).replaceFirst("(?s)^\\{\"schema\":.*,\"payload\":(.*)}$", "$1");
        String keyClause =
                key.isEmpty() ? "" : " with the key " + key.substring(0, Math.min(key.length(), MAX_KEY_CHARACTERS));
        return new RecordRefusedException(
                offset,
                (table == null ? "The logical message" : "The change of " + table) + keyClause + " at offset " + offset
                        + (large ? " is too large for" : " is refused by") + " Kafka: " + rootMessage(failure),
                large
                        ? "Raise producer.max.request.size, producer.buffer.memory and the topic's max.message.bytes, and start the sink"
                        : "A compacted topic refuses messages without a key: change its cleanup.policy, and start the sink");
    }

    private static boolean isTooLarge(Throwable failure) {
        return hasCause(failure, RecordTooLargeException.class)
                || hasCause(failure, RecordBatchTooLargeException.class);
    }

    private static String rootMessage(Throwable failure) {
        Throwable root = CisternException.rootOf(failure);
        return requireNonNullElse(root.getMessage(), root.toString());
    }

    private static boolean hasCause(Throwable failure, Class<? extends Throwable> kind) {
        return CisternException.chainOf(failure).stream().anyMatch(kind::isInstance);
    }
}
