package dev.cistern.sink.kafka;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.sink.SinkTarget;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;

/** Checks a sink's brokers. Kafka cannot test a right to write without writing, so the ACLs are always printed. */
final class KafkaCheck {
    private KafkaCheck() {}

    static List<Prerequisite> run(SinkTarget target, String logId) {
        ClientSettings settings = ClientSettings.of(target, logId);
        String positions = target.settings().get(KafkaKeys.POSITIONS);
        Admin admin;
        try {
            admin = Admin.create(settings.admin());
        } catch (RuntimeException e) {
            return List.of(Prerequisite.failed("Connection", KafkaErrors.translateSetup(e)));
        }
        try (admin) {
            int brokers = admin.describeCluster()
                    .nodes()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .size();
            Optional<String> denial = Stream.of(
                            admin.describeTopics(List.of(positions)).allTopicNames(),
                            admin.describeTransactions(List.of(settings.transactionalId()))
                                    .all())
                    .flatMap(result -> denialOf(result).stream())
                    .findFirst();
            return List.of(
                    Prerequisite.ok(
                            "Connection",
                            "The cluster at " + settings.brokers() + " has " + brokers
                                    + (brokers == 1 ? " broker" : " brokers")),
                    new Prerequisite(
                            "ACLs",
                            denial.isPresent() ? Prerequisite.Outcome.FAILED : Prerequisite.Outcome.OK,
                            denial.orElse("The account may describe the sink's topic and transactions.")
                                    + " A cluster with ACLs needs these:",
                            aclsOf(target, settings, positions)));
        } catch (RuntimeException e) {
            return List.of(Prerequisite.failed("Connection", KafkaErrors.translate(e, settings)));
        }
    }

    /** Any other failure, such as a topic that does not exist yet, says nothing about the account's rights. */
    private static Optional<String> denialOf(KafkaFuture<?> result) {
        Throwable failure = result.toCompletionStage()
                .handle((value, thrown) -> thrown)
                .toCompletableFuture()
                .join();
        return Optional.ofNullable(failure)
                .map(CisternException::rootOf)
                .filter(AuthorizationException.class::isInstance)
                .map(Throwable::getMessage);
    }

    private static List<String> aclsOf(SinkTarget target, ClientSettings settings, String positions) {
        String command = "kafka-acls.sh --bootstrap-server " + quoted(settings.brokers()) + " --add --allow-principal "
                + quoted("User:" + (target.user().isEmpty() ? "ANONYMOUS" : target.user()))
                + " --operation Describe --operation Write";
        return List.of(
                command + " --transactional-id " + quoted(settings.transactionalId()),
                command + " --operation Create --operation Read --topic " + quoted(positions),
                command + " --operation Create --resource-pattern-type prefixed --topic "
                        + quoted(target.topicPrefix() + "."));
    }

    private static String quoted(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
