package dev.cistern.sink.kafka;

import dev.cistern.api.settings.Setting;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** The Kafka sink's own settings. */
final class KafkaKeys {
    static final String PRODUCER = "producer.";

    static final Setting<Boolean> TOMBSTONES = Setting.choice(
            "tombstones.on.delete",
            "Whether a delete is followed by a tombstone, a message with its key and no value",
            "true",
            "false");
    static final Setting<Boolean> SKIP_TRUNCATES = Setting.choice(
            "truncates",
            "What to do with a truncation, which many consumers cannot read: skip or send",
            "skip",
            "send");
    static final Setting<Boolean> SKIP_DDL =
            Setting.choice("ddl", "What to do with DDL, in the formats that have it: skip or send", "skip", "send");
    static final Setting<Long> PARTITIONS = Setting.number(
            "topic.partitions",
            1,
            10_000,
            "How many partitions a new topic gets; by default the broker's num.partitions");
    static final Setting<String> POSITIONS = new Setting<>(
            "positions.topic",
            "cistern-positions",
            "The compacted topic that holds the sink's position",
            Topics::requireValidName);

    /** Producer settings that users cannot change: exactly-once delivery depends on them, or the sink sets them. */
    private static final Set<String> FIXED = Set.of(
            ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
            ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
            ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG,
            ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
            ProducerConfig.ACKS_CONFIG);

    /** The fixed settings that users may still give, with the only value that is accepted. */
    private static final Map<String, String> FIXED_VALUES =
            Map.of(ProducerConfig.ACKS_CONFIG, "all", ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "true");

    static final List<Setting<?>> ALL = Stream.<Setting<?>>concat(
                    Stream.of(TOMBSTONES, SKIP_TRUNCATES, SKIP_DDL, PARTITIONS, POSITIONS),
                    ContextClassLoader.call(ProducerConfig::configDef).configKeys().values().stream()
                            .filter(key -> !key.internalConfig)
                            .sorted(Comparator.comparing(key -> key.name))
                            .map(KafkaKeys::producerSetting))
            .toList();

    private KafkaKeys() {}

    private static Setting<String> producerSetting(ConfigDef.ConfigKey key) {
        return new Setting<>(PRODUCER + key.name, null, "Kafka's producer setting " + key.name, text -> {
            if (FIXED.contains(key.name) && !text.equals(FIXED_VALUES.get(key.name))) {
                throw new IllegalArgumentException("no value for it, since the sink sets it");
            }
            try {
                Object value = ContextClassLoader.call(() -> ConfigDef.parseType(key.name, text, key.type));
                if (key.validator != null) {
                    key.validator.ensureValid(key.name, value);
                }
                return text;
            } catch (ConfigException e) {
                throw new IllegalArgumentException("a value that Kafka accepts. " + e.getMessage(), e);
            }
        });
    }
}
