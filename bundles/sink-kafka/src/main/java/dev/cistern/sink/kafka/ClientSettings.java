package dev.cistern.sink.kafka;

import static org.apache.kafka.clients.CommonClientConfigs.SECURITY_PROTOCOL_CONFIG;

import dev.cistern.api.CisternException;
import dev.cistern.api.sink.SinkTarget;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.SaslConfigs;

/** Translates a sink's settings into the configurations of Kafka's producer, consumer and admin client. */
record ClientSettings(Map<String, Object> producer) {
    /** How long a broker may take to respond before the sink reports that it is retrying. */
    static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(15);

    private static final String BROKER = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
    private static final Pattern URL = Pattern.compile("(?i)kafka://(" + BROKER + "(?: *, *" + BROKER + "){0,50})/?");
    private static final Pattern SHARED =
            Pattern.compile("(bootstrap|client|config|metric|enable\\.metrics|sasl|security|socket|ssl)\\..*");

    static ClientSettings of(SinkTarget target, String logId) {
        try {
            Topics.requireValidName(target.topicPrefix());
        } catch (IllegalArgumentException e) {
            throw CisternException.invalid(
                    "The setting topic.prefix cannot be '" + target.topicPrefix() + "'", "Give " + e.getMessage());
        }
        Map<String, Object> all = new HashMap<>();
        all.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, brokers(target.url()));
        all.put(ProducerConfig.CLIENT_ID_CONFIG, "cistern-" + target.sinkName());
        // The log's id distinguishes two installations, and stays the same if the store is moved.
        all.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "cistern-" + target.sinkName() + "-" + logId);
        all.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, "60000");
        all.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, String.valueOf(REQUEST_TIMEOUT.toMillis()));
        all.put(ProducerConfig.BATCH_SIZE_CONFIG, String.valueOf(256 << 10));
        all.put(ProducerConfig.BUFFER_MEMORY_CONFIG, String.valueOf(16 << 20));
        all.put(ProducerConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
        all.put(ProducerConfig.ENABLE_METRICS_PUSH_CONFIG, "false");
        KafkaKeys.ALL.stream()
                .filter(setting -> setting.key().startsWith(KafkaKeys.PRODUCER))
                .forEach(setting -> target.settings()
                        .find(setting)
                        .ifPresent(value -> all.put(setting.key().substring(KafkaKeys.PRODUCER.length()), value)));
        if (!target.user().isEmpty()) {
            addLogin(target, all);
        }
        return new ClientSettings(all);
    }

    String brokers() {
        return text(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG);
    }

    String transactionalId() {
        return text(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    }

    Duration transactionTimeout() {
        return Duration.ofMillis(Long.parseLong(text(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG)));
    }

    Map<String, Object> admin() {
        Map<String, Object> admin = shared();
        admin.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
        admin.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
        return admin;
    }

    Map<String, Object> consumer() {
        Map<String, Object> consumer = shared();
        consumer.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        consumer.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        consumer.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        return consumer;
    }

    /** Omits the settings, which may hold passwords. */
    @Override
    public String toString() {
        return brokers();
    }

    private Map<String, Object> shared() {
        Map<String, Object> shared = new HashMap<>(producer);
        shared.keySet().removeIf(key -> !SHARED.matcher(key).matches());
        return shared;
    }

    private String text(String key) {
        return String.valueOf(producer.get(key));
    }

    private static String brokers(String url) {
        Matcher brokers = URL.matcher(url);
        if (!brokers.matches()) {
            throw CisternException.invalid(
                    "The setting url is not a list of brokers",
                    "Write it like kafka://one:9092,two:9092, and give other options as separate settings");
        }
        return Stream.of(brokers.group(1).split(" *, *", -1))
                .map(broker -> broker.matches(".*:\\d+") ? broker : broker + ":9092")
                .collect(Collectors.joining(","));
    }

    /** Configures SASL from the user and password. It uses TLS unless the settings choose another protocol. */
    private static void addLogin(SinkTarget target, Map<String, Object> all) {
        all.putIfAbsent(SECURITY_PROTOCOL_CONFIG, "SASL_SSL");
        all.putIfAbsent(SaslConfigs.SASL_MECHANISM, "PLAIN");
        String mechanism = String.valueOf(all.get(SaslConfigs.SASL_MECHANISM));
        if (all.containsKey(SaslConfigs.SASL_JAAS_CONFIG)
                || !mechanism.matches("PLAIN|SCRAM-.*")
                || !String.valueOf(all.get(SECURITY_PROTOCOL_CONFIG)).matches("(?i)SASL_.*")) {
            throw CisternException.invalid(
                    "The settings user and password need SASL with PLAIN or SCRAM, and cannot be combined with producer.sasl.jaas.config",
                    "Remove them, or correct the producer's settings");
        }
        all.put(
                SaslConfigs.SASL_JAAS_CONFIG,
                "org.apache.kafka.common.security." + (mechanism.equals("PLAIN") ? "plain.Plain" : "scram.Scram")
                        + "LoginModule required username=" + quoted(target.user()) + " password="
                        + quoted(target.password()) + ";");
    }

    private static String quoted(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}
