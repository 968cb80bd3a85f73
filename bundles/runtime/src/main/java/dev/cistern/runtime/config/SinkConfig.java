package dev.cistern.runtime.config;

import static dev.cistern.runtime.config.StoreKeys.EXCLUDE;
import static dev.cistern.runtime.config.StoreKeys.PASSWORD;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.runtime.services.ServiceSet;
import java.net.URL;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A sink's parsed and validated settings.
 *
 * @param from where the sink begins, unless its target already holds a position
 */
public record SinkConfig(
        String store, String scheme, SinkTarget target, FilterRules rules, String format, String from) {
    public static final Setting<String> STORE = Setting.text("store", null, "The store whose records it delivers");

    private static final Setting<String> URL =
            Setting.text("url", null, "The target, such as kafka://host:9092 or jdbc:postgresql://host/db");
    private static final Setting<String> USER = Setting.text("user", "", "The account at the target");
    private static final Setting<String> INCLUDE =
            FilterRules.patternSetting("include", "all", "Globs of the tables to deliver; all if empty");
    private static final Setting<String> EXCLUDE_COLUMNS = FilterRules.patternSetting(
            FilterRules.EXCLUDE_COLUMNS.key(), "none", "Globs of the columns to leave out, such as crm.customers.ssn");
    private static final Setting<String> FROM =
            Setting.text("from", "earliest", "Where a new sink begins: earliest, latest, an offset or a time");
    private static final Setting<String> FORMAT = Setting.text(
            "format",
            "debezium-json",
            "debezium-json, debezium-json-schema, debezium-json-readable, canal-json or json");
    private static final Setting<String> PREFIX =
            Setting.text("topic.prefix", null, "What the names of topics start with; by default the store's name");
    private static final Pattern SCHEME = Pattern.compile("([a-z][a-z0-9+.-]*):.+", Pattern.CASE_INSENSITIVE);

    /** The settings that every sink has, followed by a provider's own. */
    public static List<Setting<?>> keysWith(List<Setting<?>> providerSettings) {
        Stream<Setting<?>> common =
                Stream.of(STORE, URL, USER, PASSWORD, INCLUDE, EXCLUDE, EXCLUDE_COLUMNS, FROM, FORMAT, PREFIX);
        return Stream.concat(common, providerSettings.stream()).toList();
    }

    /** Parses the settings of a file, and validates them as far as the available services allow. */
    public static SinkConfig of(
            String name, Map<String, String> written, Placeholders placeholders, ServiceSet services) {
        Settings settings = placeholders.resolve(written);
        Matcher url = SCHEME.matcher(settings.get(URL));
        if (!url.matches()) {
            throw CisternException.invalid(
                    "The setting url is not a URL",
                    "Write it like kafka://host:9092 or jdbc:postgresql://host:5432/database, without quotes");
        }
        String store = settings.get(STORE);
        Settings login = new Settings(Secrets.extractCredentials(
                Stream.of(URL, USER, PASSWORD).collect(Collectors.toMap(Setting::key, settings::get))));
        String prefix = settings.find(PREFIX).orElse(store);
        SinkTarget target =
                new SinkTarget(name, login.get(URL), login.get(USER), login.get(PASSWORD), prefix, settings);
        SinkConfig config = new SinkConfig(
                store,
                url.group(1).toLowerCase(Locale.ROOT),
                target,
                FilterRules.ofTables(settings.get(INCLUDE), settings.get(EXCLUDE)),
                settings.get(FORMAT).toLowerCase(Locale.ROOT),
                settings.get(FROM));
        config.check(services);
        return config;
    }

    public String excludedColumns() {
        return target.settings().get(EXCLUDE_COLUMNS);
    }

    public boolean needsFilter() {
        return !rules.includesEverything() || !excludedColumns().isEmpty();
    }

    /** Runs the checks that need the sink's provider or the filter engine. A missing service's checks are skipped. */
    public void check(ServiceSet services) {
        services.sink(scheme).ifPresent(provider -> {
            KnownKeys.check(target.settings().keys(), keysWith(provider.settings()));
            provider.settings().forEach(target.settings()::find);
            provider.validate(target);
        });
        services.first(FilterEngine.class)
                .ifPresent(
                        engine -> engine.compile(new FilterRules(rules.include(), rules.exclude(), excludedColumns())));
    }
}
