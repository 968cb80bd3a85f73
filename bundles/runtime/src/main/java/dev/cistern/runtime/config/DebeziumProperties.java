package dev.cistern.runtime.config;

import java.util.List;
import java.util.Optional;

/** Names the counterparts of the properties that people bring from a Debezium connector. */
final class DebeziumProperties {
    private static final String NOT_NEEDED = "Remove it; the store manages that itself";

    private record Counterpart(String keyPattern, String advice) {}

    private static final List<Counterpart> ALL = List.of(
            new Counterpart(
                    "database\\.(hostname|port|dbname|url|ssl.*)",
                    "Put it into the store's url, such as postgresql://host:5432/database"),
            new Counterpart("database\\.user", "Use the store's user"),
            new Counterpart("database\\.password", "Use the store's password"),
            new Counterpart(
                    "(table|database|schema)\\.(include\\.list|whitelist)", "Use include, with globs such as shop.*"),
            new Counterpart(
                    "(table|database|schema)\\.(exclude\\.list|blacklist)",
                    "Use exclude, with globs such as shop.tmp*"),
            new Counterpart(
                    "column\\.(exclude\\.list|include\\.list|blacklist|whitelist)",
                    "Use exclude.columns, with globs such as shop.customers.ssn"),
            new Counterpart("column\\.mask\\..*", "Use the store's mask.columns and mask.secret"),
            new Counterpart("snapshot\\.mode", "Use the store's start: snapshot for initial, or now for no_data"),
            new Counterpart(
                    "incremental\\.snapshot\\.chunk\\.size|snapshot\\.fetch\\.size", "Use the store's snapshot.chunk"),
            new Counterpart("signal\\..*", "Remove it, and request snapshots with cdc:snapshot"),
            new Counterpart("slot\\.name", "Use the store's slot, or leave it out"),
            new Counterpart("publication\\.(name|autocreate\\.mode)", "Use the store's publication, or leave it out"),
            new Counterpart("message\\.prefix\\.(in|ex)clude\\.list", "Use the store's messages"),
            new Counterpart(
                    "(schema|database)\\.history\\..*|offset\\.(storage|flush).*|heartbeat\\..*|plugin\\.name|database\\.server\\.id|max\\.(batch|queue)\\.size|poll\\.interval\\.ms",
                    NOT_NEEDED),
            new Counterpart(
                    "topic\\.prefix|database\\.server\\.name",
                    "Use topic.prefix, in a Kafka sink or in Cistern's Kafka Connect connector"),
            new Counterpart("bootstrap\\.servers", "Put them into a sink's url, such as kafka://host:9092"),
            new Counterpart(
                    "(key|value)\\.converter.*",
                    "Use a sink's format for JSON; for other converters, set it on Cistern's Kafka Connect connector"),
            new Counterpart(
                    "connector\\.class|tasks\\.max|(transforms|predicates|topic\\.creation)(\\..*)?|tombstones\\.on\\.delete|skipped\\.operations|decimal\\.handling\\.mode|(schema|field)\\.name\\.adjustment\\.mode",
                    "Set it on Cistern's Kafka Connect connector, which reads a store; see docs/sinks/connect.md"));

    private DebeziumProperties() {}

    /** Empty unless the key is one of Debezium's or Kafka Connect's. */
    static Optional<String> adviceFor(String key) {
        return ALL.stream()
                .filter(known -> key.matches(known.keyPattern))
                .map(Counterpart::advice)
                .findFirst();
    }
}
