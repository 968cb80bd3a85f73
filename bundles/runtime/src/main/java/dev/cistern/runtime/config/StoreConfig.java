package dev.cistern.runtime.config;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Settings;
import dev.cistern.api.storage.LogOptions;
import dev.cistern.common.url.SourceUrl;
import dev.cistern.runtime.services.ServiceSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A store's parsed and validated settings. Settings that concern only the log's storage or the speed of snapshots are
 * left out of {@code source}, so that changing them does not restart capture.
 */
public record StoreConfig(
        Source source, FilterRules rules, KeepSetting keep, SnapshotPolicy snapshots, LogOptions logOptions) {
    /**
     * The options for a log whose settings are missing or invalid. The default retention could remove records that the
     * real settings would keep.
     */
    public static final LogOptions KEEP_EVERYTHING =
            new LogOptions(StoreKeys.FOREVER, Long.MAX_VALUE, Duration.ZERO, Long.MAX_VALUE, true, true);

    private static final int MIN_MASK_SECRET_LENGTH = 16;
    private static final Duration MAX_COMMIT_INTERVAL = Duration.ofSeconds(10);

    /** Parses the settings of a file, and validates them as far as the available services allow. */
    public static StoreConfig of(Map<String, String> written, Placeholders placeholders, ServiceSet services) {
        Settings settings = placeholders.resolve(written);
        if (settings.find(StoreKeys.URL).isEmpty()) {
            KnownKeys.check(settings.keys(), StoreKeys.with(List.of()));
        }
        SourceUrl url = SourceUrl.parse(settings.get(StoreKeys.URL));
        SnapshotPolicy snapshots = SnapshotPolicy.of(settings);
        Source source = new Source(
                url.scheme(),
                url.host(),
                url.port(),
                url.path(),
                url.options(),
                orElse(settings.get(StoreKeys.USER), url.user()),
                orElse(settings.get(StoreKeys.PASSWORD), url.password()),
                snapshots.atStart() ? "now" : settings.get(StoreKeys.START),
                settings.without(
                        StoreKeys.RETENTION_TIME,
                        StoreKeys.RETENTION_SIZE,
                        StoreKeys.COMMIT_INTERVAL,
                        StoreKeys.SEGMENT_SIZE,
                        StoreKeys.COMPRESSION,
                        StoreKeys.INDEX,
                        StoreKeys.SNAPSHOT_RATE,
                        StoreKeys.SNAPSHOT_CHUNK),
                url.otherServers());
        FilterRules rules = new FilterRules(
                settings.get(StoreKeys.INCLUDE),
                settings.get(StoreKeys.EXCLUDE),
                settings.get(FilterRules.EXCLUDE_COLUMNS));
        if (!settings.get(FilterRules.MASK_COLUMNS).isEmpty()
                && settings.get(StoreKeys.MASK_SECRET).length() < MIN_MASK_SECRET_LENGTH) {
            throw CisternException.invalid(
                    "mask.columns needs a mask.secret of at least " + MIN_MASK_SECRET_LENGTH
                            + " characters, or the values could be guessed from their hashes",
                    "Set one, such as the output of openssl rand -hex 32");
        }
        StoreConfig config = new StoreConfig(
                source,
                rules,
                new KeepSetting(settings.find(StoreKeys.KEEP).orElse("")),
                snapshots,
                logOptions(settings));
        config.check(services);
        return config;
    }

    /** Runs the checks that need the reader or the filter engine. A missing service's checks are skipped. */
    public void check(ServiceSet services) {
        services.reader(source.scheme()).ifPresent(reader -> {
            KnownKeys.check(source.settings().keys(), StoreKeys.with(reader.settings()));
            reader.settings().forEach(source.settings()::find);
            snapshots.check(reader, source);
            if (!source.otherServers().isEmpty() && !reader.acceptsSeveralHosts(source)) {
                throw CisternException.invalid(
                        "A " + source.scheme() + ":// url cannot name several hosts", "Give one host");
            }
            source.eachServer().forEach(reader::validate);
        });
        services.first(FilterEngine.class).ifPresent(engine -> {
            engine.compile(rules);
            engine.columnPatterns(
                    FilterRules.MASK_COLUMNS.key(), source.settings().get(FilterRules.MASK_COLUMNS));
            keep.rules(false).ifPresent(engine::compile);
        });
    }

    private static LogOptions logOptions(Settings settings) {
        Duration retention = settings.get(StoreKeys.RETENTION_TIME);
        if (retention.toSeconds() < 1) {
            throw CisternException.invalid(
                    "The setting retention.time would remove records at once", "Give at least 1s; for no limit, none");
        }
        Duration interval = settings.get(StoreKeys.COMMIT_INTERVAL);
        if (interval.compareTo(MAX_COMMIT_INTERVAL) > 0) {
            throw CisternException.invalid("The setting commit.interval is too long", "Give at most 10s");
        }
        return new LogOptions(
                retention,
                settings.find(StoreKeys.RETENTION_SIZE).orElse(Long.MAX_VALUE),
                interval,
                settings.get(StoreKeys.SEGMENT_SIZE),
                settings.get(StoreKeys.COMPRESSION),
                settings.get(StoreKeys.INDEX));
    }

    private static String orElse(String value, String fallback) {
        return value.isEmpty() ? fallback : value;
    }
}
