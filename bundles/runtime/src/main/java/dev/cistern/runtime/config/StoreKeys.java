package dev.cistern.runtime.config;

import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.settings.Setting;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The settings that every store has. */
public final class StoreKeys {
    static final Duration FOREVER = Duration.ofDays(365_000);

    public static final Setting<String> URL = Setting.text("url", null, "The source, such as mysql://host:3306");
    static final Setting<String> USER = Setting.text("user", "", "The account at the source");
    static final Setting<String> PASSWORD = Setting.text("password", "", "The account's password");
    static final Setting<String> INCLUDE = FilterRules.patternSetting(
            "include", "all", "Globs of the tables to capture, such as shop.*, crm.customers; all if empty");
    static final Setting<String> EXCLUDE =
            FilterRules.patternSetting("exclude", "none", "Globs of the tables to leave out");
    public static final Setting<String> MASK_SECRET =
            Setting.text("mask.secret", "", "The key of the hashes of mask.columns, of at least 16 characters");
    static final Setting<String> START = Setting.text(
            "start",
            "",
            "Where a new store begins: now or, where the source allows it, snapshot, earliest, a time or a position");
    static final Setting<Boolean> SNAPSHOT_AUTO = Setting.choice(
                    "snapshot.auto",
                    "Whether a table gets a snapshot when it is newly included or has a gap; true by default if start is snapshot. Otherwise, by default only a new table whose first rows were missed gets one",
                    "true",
                    "false")
            .withDefault(null);
    static final Setting<Long> SNAPSHOT_RATE = Setting.number(
                    "snapshot.rate", 1, 1_000_000_000, "The most rows that a snapshot reads in a second")
            .orUnlimited(Long.MAX_VALUE);
    static final Setting<Long> SNAPSHOT_CHUNK = Setting.number(
                    "snapshot.chunk", 1, 1_000_000, "The most rows that a snapshot reads in one query")
            .withDefault("100000");
    static final Setting<String> KEEP = Setting.text(
            "keep",
            null,
            "Globs of the tables whose current rows are kept, all or none; all by default if the store was made with start=snapshot");
    static final Setting<Duration> RETENTION_TIME = Setting.duration(
                    "retention.time", "7d", "How long records are kept once every known consumer has read them")
            .orUnlimited(FOREVER);
    static final Setting<Long> RETENTION_SIZE = Setting.size(
                    "retention.size",
                    null,
                    1 << 20,
                    "How large the log may grow, such as 50GB; beyond that even unread records are removed")
            .orUnlimited(Long.MAX_VALUE);
    static final Setting<Duration> COMMIT_INTERVAL =
            Setting.duration("commit.interval", "10ms", "The minimum time between syncs under load");
    static final Setting<Long> SEGMENT_SIZE =
            Setting.size("segment.size", "128MB", 64 << 10, "The size at which a new file is started");

    static final Setting<Boolean> COMPRESSION = new Setting<>(
            "compression", "zstd", "How new records are stored: zstd or none", text -> switch (text.toLowerCase(
                    Locale.ROOT)) {
                case "zstd", "on", "yes", "true" -> true;
                case "none", "off", "no", "false" -> false;
                default -> throw new IllegalArgumentException("zstd or none");
            });

    static final Setting<Boolean> INDEX =
            Setting.choice("index", "Whether the log is indexed for searches, in the background", "true", "false");

    private static final List<Setting<?>> ALL = List.of(
            URL,
            USER,
            PASSWORD,
            INCLUDE,
            EXCLUDE,
            FilterRules.EXCLUDE_COLUMNS,
            FilterRules.MASK_COLUMNS,
            MASK_SECRET,
            START,
            SNAPSHOT_AUTO,
            SNAPSHOT_RATE,
            SNAPSHOT_CHUNK,
            KEEP,
            RETENTION_TIME,
            RETENTION_SIZE,
            COMMIT_INTERVAL,
            SEGMENT_SIZE,
            COMPRESSION,
            INDEX);

    private StoreKeys() {}

    /** The settings that every store has, followed by a reader's own. */
    public static List<Setting<?>> with(List<Setting<?>> readerSettings) {
        return Stream.concat(ALL.stream(), readerSettings.stream()).toList();
    }
}
