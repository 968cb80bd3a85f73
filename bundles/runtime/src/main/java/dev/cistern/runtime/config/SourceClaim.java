package dev.cistern.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A file which records that a log has created something in a source, such as a replication slot. The file holds the
 * settings needed to connect to that source, so that the slot can still be dropped after the store's url has changed or
 * the store is deleted.
 *
 * @param abandoned whether the store is deleted, so that what it created must be dropped
 */
public record SourceClaim(Path file, String store, String logId, boolean abandoned, Map<String, String> settings) {
    private static final String SETTING = "setting.";

    /** A log has one claim for each server and database. */
    public static SourceClaim of(StoreFiles files, String logId, Source source, Map<String, String> settings) {
        UUID id = UUID.nameUUIDFromBytes((logId + " " + source).getBytes(UTF_8));
        return new SourceClaim(
                files.etc().resolve("cistern.source-" + id + ".state"), files.name(), logId, false, settings);
    }

    public static List<SourceClaim> allIn(Path etc) {
        return EtcFiles.namesIn(etc, "source", "state").stream()
                .map(id -> read(etc.resolve("cistern.source-" + id + ".state")))
                .toList();
    }

    public SourceClaim abandon() {
        return new SourceClaim(file, store, logId, true, settings);
    }

    /** Takes the URL and the account from newer settings. The other settings still name what was created. */
    public SourceClaim withLoginOf(SourceClaim newer) {
        Map<String, String> merged = new HashMap<>(settings);
        for (Setting<?> login : List.of(StoreKeys.URL, StoreKeys.USER, StoreKeys.PASSWORD)) {
            merged.compute(login.key(), (key, old) -> newer.settings.get(key));
        }
        return new SourceClaim(file, store, logId, abandoned, merged);
    }

    public void writeTo(EtcFolder etc) {
        if (!equals(read(file))) {
            Map<String, Object> values = new HashMap<>(Map.of("store", store, "logId", logId, "abandoned", abandoned));
            settings.forEach((key, value) -> values.put(SETTING + key, value));
            etc.writeMetadata(file, values);
        }
    }

    /** Leaves out the settings, which may contain secrets. */
    @Override
    public String toString() {
        return "SourceClaim[" + file + "]";
    }

    private static SourceClaim read(Path file) {
        Map<String, String> values = EtcFiles.readMetadata(file);
        Map<String, String> settings = new HashMap<>();
        values.forEach((key, value) -> {
            if (key.startsWith(SETTING)) {
                settings.put(key.substring(SETTING.length()), value);
            }
        });
        return new SourceClaim(
                file,
                values.getOrDefault("store", ""),
                values.getOrDefault("logid", ""),
                Boolean.parseBoolean(values.get("abandoned")),
                settings);
    }
}
