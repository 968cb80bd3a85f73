package dev.cistern.runtime.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/**
 * Where one store's things lie.
 *
 * @param etc holds its settings, and its {@link StoreMetadata}
 * @param data holds its log's folder
 */
public record StoreFiles(Path etc, Path data, String name) {
    /**
     * What Cistern remembers of a store outside its log and outside the file that people edit.
     *
     * @param logId proves that a log was made, so that a vanished folder is not taken for a new store; may be empty
     */
    public record StoreMetadata(String logId, boolean stopped, boolean deleted) {}

    /** The names of the stores that have settings or a log. A misnamed file is listed, so that its fault is seen. */
    public static Set<String> namesIn(Path etc, Path data) {
        Set<String> names = EtcFiles.namesIn(etc, "store", "cfg");
        for (String folder : EtcFiles.list(data)) {
            // A folder that cannot be listed is kept, so that its store shows why.
            if (EtcFiles.isName(folder)
                    && (!Files.isReadable(data.resolve(folder)) || new StoreFiles(etc, data, folder).hasLog())) {
                names.add(folder);
            }
        }
        return names;
    }

    public Path configFile() {
        return ConfigKind.STORE.configFile(etc, name);
    }

    public Path metadataFile() {
        return ConfigKind.STORE.metadataFile(etc, name);
    }

    public Path logFolder() {
        return data.resolve(name);
    }

    public boolean hasLog() {
        return !EtcFiles.list(logFolder()).isEmpty();
    }

    public ConfigFile readConfig() {
        return ConfigKind.STORE.readConfig(etc, name);
    }

    public StoreMetadata readMetadata() {
        Map<String, String> values = EtcFiles.readMetadata(metadataFile());
        return new StoreMetadata(
                values.getOrDefault("logid", ""),
                Boolean.parseBoolean(values.get("stopped")),
                Boolean.parseBoolean(values.get("deleted")));
    }

    public void writeMetadata(StoreMetadata metadata) {
        EtcFiles.writeMetadata(
                metadataFile(),
                Map.of("logId", metadata.logId, "stopped", metadata.stopped, "deleted", metadata.deleted));
    }
}
