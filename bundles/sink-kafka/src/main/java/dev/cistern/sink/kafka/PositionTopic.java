package dev.cistern.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.api.CisternException;
import dev.cistern.api.sink.SinkPosition;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Stores a sink's position in a compacted topic that all sinks share. The key is the sink's transactional id, and the
 * value is {@code {"version":1,"logId":"…","nextOffset":N,"run":"…"}}.
 */
record PositionTopic(String topic, ClientSettings settings, String logId) {
    private static final int FORMAT_VERSION = 1;

    /** Used for trees only. Binding a class of this bundle would pin its class loader in Jackson's static caches. */
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Small segments are compacted sooner, which keeps reading the topic fast. A hosted cluster may refuse them. */
    void createIfMissing(Topics topics) {
        Map<String, String> configs = new HashMap<>(Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_COMPACT,
                TopicConfig.SEGMENT_BYTES_CONFIG,
                String.valueOf(8 << 20)));
        NewTopic created = new NewTopic(topic, Optional.of(1), Optional.empty()).configs(configs);
        try {
            topics.createIfMissing(created);
        } catch (PolicyViolationException | InvalidConfigurationException | InvalidRequestException refused) {
            configs.remove(TopicConfig.SEGMENT_BYTES_CONFIG);
            topics.createIfMissing(created.configs(configs));
        }
    }

    ProducerRecord<byte[], byte[]> record(SinkPosition position) {
        byte[] key = settings.transactionalId().getBytes(UTF_8);
        return new ProducerRecord<>(topic, 0, key, encode(logId, position).getBytes(UTF_8));
    }

    /**
     * Reads the stored position. Call this after {@code initTransactions}, which ends the sink's earlier transactions.
     */
    Optional<SinkPosition> read(Admin admin) {
        return Optional.ofNullable(lastValue(admin)).flatMap(this::decode);
    }

    /** Returns empty if the position belongs to another log. */
    Optional<SinkPosition> decode(String value) {
        try {
            JsonNode stored = JSON.readTree(value);
            String storedLogId = stored.path("logId").asText();
            SinkPosition position = new SinkPosition(
                    stored.path("nextOffset").asLong(), stored.path("run").asText());
            // Encoding again checks the version, and that every field is present and has the right type.
            if (position.nextOffset() >= 0 && encode(storedLogId, position).equals(value)) {
                return storedLogId.equals(logId) ? Optional.of(position) : Optional.empty();
            }
        } catch (JsonProcessingException malformed) {
            // Reported below, like any other unknown format.
        }
        throw CisternException.fatal(
                "The sink's position in the topic " + topic + " is not one that this release wrote",
                "Use the release that wrote it, or set another positions.topic");
    }

    private static String encode(String logId, SinkPosition position) {
        return JSON.createObjectNode()
                .put("version", FORMAT_VERSION)
                .put("logId", logId)
                .put("nextOffset", position.nextOffset())
                .put("run", position.run())
                .toString();
    }

    /**
     * Reads up to the log end offset. The last stable offset is not enough, because another sink's open transaction can
     * hold it back.
     */
    private @Nullable String lastValue(Admin admin) {
        TopicPartition partition = new TopicPartition(topic, 0);
        long end = Topics.await(admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition))
                .offset();
        String last = null;
        if (end == 0) {
            return null;
        }
        try (KafkaConsumer<String, String> consumer =
                new KafkaConsumer<>(settings.consumer(), new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(partition));
            long deadline =
                    System.nanoTime() + 2 * settings.transactionTimeout().toNanos();
            while (consumer.position(partition) < end) {
                if (System.nanoTime() > deadline) {
                    throw new TimeoutException("An open transaction holds back the topic " + topic);
                }
                for (ConsumerRecord<String, String> position : consumer.poll(Duration.ofMillis(50))) {
                    last = settings.transactionalId().equals(position.key()) ? position.value() : last;
                }
            }
        }
        return last;
    }
}
