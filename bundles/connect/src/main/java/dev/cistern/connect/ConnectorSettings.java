package dev.cistern.connect;

import static java.util.Objects.requireNonNull;

import dev.cistern.client.Subscription;
import java.net.http.HttpClient;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;

/** The connector's properties. Those that shape records have Debezium's names and defaults. */
final class ConnectorSettings extends AbstractConfig {
    private static final String URL = "cistern.url";
    private static final String STORE = "cistern.store";
    private static final String USER = "cistern.user";
    private static final String PASSWORD = "cistern.password";
    private static final String CONSUMER = "cistern.consumer";
    private static final String TOPIC_PREFIX = "topic.prefix";
    private static final String INCLUDE = "include";
    private static final String EXCLUDE = "exclude";
    private static final String FROM = "from";
    private static final String TOMBSTONES = "tombstones.on.delete";
    private static final String SKIPPED = "skipped.operations";
    private static final String DECIMALS = "decimal.handling.mode";
    private static final String SCHEMA_NAMES = "schema.name.adjustment.mode";
    private static final String FIELD_NAMES = "field.name.adjustment.mode";
    private static final String CONTEXT_HEADERS = "extended.headers.enabled";
    private static final String EARLIEST = "earliest";

    /** Ignoring one of these would publish what the user meant to keep out, or change the records silently. */
    private static final Map<String, String> REFUSED_KEYS = Map.of(
            "(table|database|schema)\\.(in|ex)clude\\.list", "Use include and exclude, with globs such as shop.*",
            "column\\.(mask\\..*|(in|ex)clude\\.list)|(exclude|mask)\\.columns",
                    "Set exclude.columns or mask.columns on the store",
            "message\\.key\\.columns|column\\.truncate\\..*", "Use a transform");

    /** Debezium's other modes, with the one value that the connector has. */
    private static final Map<String, String> FIXED_MODES = Map.of(
            "binary.handling.mode",
            "bytes",
            "time.precision.mode",
            "adaptive(_time_microseconds)?",
            "bigint.unsigned.handling.mode",
            "long",
            "hstore.handling.mode",
            "json",
            "interval.handling.mode",
            "numeric",
            "provide.transaction.metadata",
            "false");

    static final ConfigDef DEFINITION = new ConfigDef()
            .define(
                    URL,
                    ConfigDef.Type.STRING,
                    ConfigDef.NO_DEFAULT_VALUE,
                    valid(
                            url -> Subscription.to(url, ""),
                            "an address such as http://localhost:8181, without credentials"),
                    Importance.HIGH,
                    "Cistern's address, or those of a cluster with commas between them.")
            .define(
                    STORE,
                    ConfigDef.Type.STRING,
                    ConfigDef.NO_DEFAULT_VALUE,
                    new ConfigDef.NonEmptyString(),
                    Importance.HIGH,
                    "The store to read.")
            .define(USER, ConfigDef.Type.STRING, Importance.HIGH, "An account that may read records.")
            .define(PASSWORD, ConfigDef.Type.PASSWORD, Importance.HIGH, "The account's password.")
            .define(
                    TOPIC_PREFIX,
                    ConfigDef.Type.STRING,
                    "",
                    Importance.HIGH,
                    "What the names of topics start with; by default the store's name.")
            .define(
                    INCLUDE,
                    ConfigDef.Type.STRING,
                    "",
                    Importance.MEDIUM,
                    "Globs of the tables to deliver; all by default.")
            .define(EXCLUDE, ConfigDef.Type.STRING, "", Importance.MEDIUM, "Globs of the tables to leave out.")
            .define(
                    FROM,
                    ConfigDef.Type.STRING,
                    EARLIEST,
                    valid(
                            from -> startAt(from, Subscription.to("http://localhost", "")),
                            "earliest, latest, an offset, or a time such as 2026-03-01T10:00:00Z"),
                    Importance.MEDIUM,
                    "Where a connector without an offset begins: earliest, latest, an offset or a time.")
            .define(
                    CONSUMER,
                    ConfigDef.Type.STRING,
                    "",
                    Importance.LOW,
                    "The consumer that holds the store's retention; by default connect- and the connector's name.")
            .define(
                    TOMBSTONES,
                    ConfigDef.Type.BOOLEAN,
                    true,
                    Importance.MEDIUM,
                    "Whether a delete is followed by a tombstone.")
            .define(
                    SKIPPED,
                    ConfigDef.Type.LIST,
                    "t",
                    ConfigDef.ValidList.in("c", "u", "d", "t", "none"),
                    Importance.LOW,
                    "The operations to leave out.")
            .define(
                    DECIMALS,
                    ConfigDef.Type.STRING,
                    "precise",
                    ConfigDef.ValidString.in("precise", "string", "double"),
                    Importance.MEDIUM,
                    "How decimals are represented.")
            .define(
                    SCHEMA_NAMES,
                    ConfigDef.Type.STRING,
                    "none",
                    ConfigDef.ValidString.in("none", "avro"),
                    Importance.LOW,
                    "With avro, an underscore replaces what Avro does not allow in a schema's name.")
            .define(
                    FIELD_NAMES,
                    ConfigDef.Type.STRING,
                    "none",
                    ConfigDef.ValidString.in("none", "avro"),
                    Importance.LOW,
                    "The same for the names of fields.")
            .define(
                    CONTEXT_HEADERS,
                    ConfigDef.Type.BOOLEAN,
                    true,
                    Importance.LOW,
                    "Whether records have Debezium's __debezium.context headers.");

    ConnectorSettings(Map<String, String> properties) {
        super(DEFINITION, properties, false);
        refusalsOf(properties).values().stream().findFirst().ifPresent(refusal -> {
            throw new ConfigException(refusal);
        });
    }

    /** The errors for Debezium's properties that the connector cannot honour, by key. */
    static Map<String, String> refusalsOf(Map<String, String> properties) {
        Map<String, String> refusals = new TreeMap<>();
        properties.forEach((key, value) -> {
            REFUSED_KEYS.forEach((pattern, remedy) -> {
                if (key.matches(pattern)) {
                    refusals.put(key, "The connector has no property " + key + ". " + remedy + ".");
                }
            });
            if (FIXED_MODES.containsKey(key) && !String.valueOf(value).matches(FIXED_MODES.get(key))) {
                refusals.put(
                        key,
                        "The connector has only Debezium's default for " + key + ". Remove it, and use a transform.");
            }
        });
        return refusals;
    }

    /** A builder with the login and the filter, but no start. */
    Subscription.Builder subscription(HttpClient http) {
        return Subscription.to(getString(URL), store())
                .httpClient(http)
                .login(getString(USER), getPassword(PASSWORD).value())
                .include(getString(INCLUDE))
                .exclude(getString(EXCLUDE));
    }

    Subscription.Builder withStart(Subscription.Builder builder) {
        return startAt(getString(FROM), builder);
    }

    boolean startsAtEarliest() {
        return getString(FROM).equalsIgnoreCase(EARLIEST);
    }

    boolean includesAllTables() {
        return getString(INCLUDE).isEmpty();
    }

    String store() {
        return getString(STORE);
    }

    String consumer() {
        return getString(CONSUMER).isEmpty()
                ? "connect-" + String.valueOf(originals().get("name")).replaceAll("[^\\w.-]", "_")
                : getString(CONSUMER);
    }

    String topicPrefix() {
        return getString(TOPIC_PREFIX).isEmpty() ? store() : getString(TOPIC_PREFIX);
    }

    boolean sendsTombstones() {
        return getBoolean(TOMBSTONES) && !skippedOperations().contains("d");
    }

    List<String> skippedOperations() {
        return getList(SKIPPED);
    }

    String decimalMode() {
        return getString(DECIMALS);
    }

    boolean adjustsSchemaNames() {
        return getString(SCHEMA_NAMES).equals("avro");
    }

    boolean adjustsFieldNames() {
        return getString(FIELD_NAMES).equals("avro");
    }

    boolean sendsContextHeaders() {
        return getBoolean(CONTEXT_HEADERS);
    }

    private static Subscription.Builder startAt(String from, Subscription.Builder builder) {
        if (from.matches("\\d+")) {
            return builder.from(Long.parseLong(from));
        }
        return switch (from.toLowerCase(Locale.ROOT)) {
            case EARLIEST -> builder;
            case "latest" -> builder.fromLatest();
            default -> builder.since(Instant.parse(from));
        };
    }

    /** The message omits the value, since a URL may hold a password. */
    private static ConfigDef.Validator valid(Function<String, ?> parser, String expected) {
        return (key, value) -> {
            try {
                requireNonNull(parser.apply(String.valueOf(value)));
            } catch (IllegalArgumentException | DateTimeException e) {
                throw new ConfigException(key + " must be " + expected + ".");
            }
        };
    }
}
