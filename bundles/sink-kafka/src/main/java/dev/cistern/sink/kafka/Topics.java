package dev.cistern.sink.kafka;

import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkTarget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/** Names each table's topic as Debezium does, and creates missing topics. Only the sink's thread uses it. */
final class Topics {
    private static final int MAX_LENGTH = 249;
    private static final Pattern ILLEGAL = Pattern.compile("[^a-zA-Z0-9._-]");

    private final Admin admin;
    private final SinkTarget target;
    private final SinkContext context;
    private final Set<String> existing;
    private final Map<@Nullable TableId, String> byTable = new HashMap<>();

    Topics(Admin admin, SinkTarget target, SinkContext context) {
        this.admin = admin;
        this.target = target;
        this.context = context;
        existing = new HashSet<>(await(admin.listTopics().names()));
    }

    static String requireValidName(String name) {
        if (name.length() > MAX_LENGTH || ILLEGAL.matcher(name).find()) {
            throw new IllegalArgumentException("at most " + MAX_LENGTH + " letters from a to z, digits and . _ -");
        }
        return name;
    }

    static <T> T await(KafkaFuture<T> response) {
        try {
            return response.get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException known ? known : new KafkaException(e);
        }
    }

    /** Logical messages have no table. */
    String topicOf(@Nullable TableId table) {
        String known = byTable.get(table);
        if (known != null) {
            return known;
        }
        String fullName = ILLEGAL.matcher(target.topicPrefix() + "." + (table == null ? "message" : table))
                .replaceAll("_");
        String name = fullName.substring(0, Math.min(fullName.length(), MAX_LENGTH));
        if (byTable.containsValue(name)) {
            context.warn(
                    name,
                    table + " shares the topic " + name + " with another table, so their keys may collide."
                            + " Deliver it by a sink with another topic.prefix.");
        }
        // Kafka refuses a name that differs from an existing one only in '.' and '_'. Such a topic gets a suffix.
        String suffix = "-" + HexFormat.of().toHexDigits(name.hashCode());
        String alternative = name.substring(0, Math.min(name.length(), MAX_LENGTH - suffix.length())) + suffix;
        boolean collides = !existing.contains(name) && (existing.contains(alternative) || !tryToCreate(name));
        if (collides) {
            tryToCreate(alternative);
            context.warn(
                    name,
                    table + " goes to the topic " + alternative + ", since Kafka reports that " + name
                            + " collides with an existing topic.");
        }
        byTable.put(table, collides ? alternative : name);
        return collides ? alternative : name;
    }

    /** Returns false if Kafka refuses the name because it collides with an existing topic. */
    private boolean tryToCreate(String name) {
        try {
            createIfMissing(new NewTopic(
                    name, target.settings().find(KafkaKeys.PARTITIONS).map(Long::intValue), Optional.empty()));
            return true;
        } catch (InvalidTopicException e) {
            if (String.valueOf(e.getMessage()).contains("collides")) {
                return false;
            }
            throw e;
        }
    }

    void createIfMissing(NewTopic topic) {
        if (!existing.contains(topic.name())) {
            try {
                await(admin.createTopics(List.of(topic)).all());
            } catch (TopicExistsException | AuthorizationException managedByOthers) {
                // Someone else has created the topic, or must do so. If it is still missing, its first use fails.
            }
            existing.add(topic.name());
        }
    }
}
