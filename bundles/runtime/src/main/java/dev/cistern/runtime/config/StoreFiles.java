package dev.cistern.runtime.config;

import dev.cistern.common.files.LocalFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/**
 * The paths of one store's files.
 *
 * @param etc the folder of the settings file and of the {@link StoreMetadata}
 * @param data the parent of the log's folder
 */
public record StoreFiles(EtcFolder etc, Path data, String name) {
    /**
     * What Cistern stores about a store, apart from its log and its settings file.
     *
     * @param logId the id of the store's log, or empty before it has one. It keeps a vanished folder from being
     *     mistaken for a new store.
     */
    public record StoreMetadata(String logId, boolean stopped, boolean deleted) {}

    /**
     * The names of the stores that have a settings file or a log. A file with an invalid store name is included, so
     * that its error is shown.
     */
    public static Set<String> namesIn(Path etc, Path data) {
        Set<String> names = EtcFiles.namesIn(etc, "store", "cfg");
        for (String folder : LocalFiles.list(data)) {
            // An unreadable folder counts as a store, whose status then shows the error.
            if (EtcFiles.isName(folder)
                    && (!Files.isReadable(data.resolve(folder))
                            || !LocalFiles.list(data.resolve(folder)).isEmpty())) {
                names.add(folder);
            }
        }
        return names;
    }

    public static Set<String> namesWithMetadataIn(Path etc) {
        return EtcFiles.namesIn(etc, "store", "state");
    }

    /** The same files, for changes that only the store's leader may make. */
    public StoreFiles ownedByLeader() {
        return new StoreFiles(etc.forLeaderOf(name), data, name);
    }

    public Path configFile() {
        return ConfigKind.STORE.configFile(etc.path(), name);
    }

    public Path metadataFile() {
        return ConfigKind.STORE.metadataFile(etc.path(), name);
    }

    public Path logFolder() {
        return data.resolve(name);
    }

    public Path rowsFolder() {
        return logFolder().resolve("rows");
    }

    public boolean hasLog() {
        return !LocalFiles.list(logFolder()).isEmpty();
    }

    public ConfigFile readConfig() {
        return ConfigKind.STORE.readConfig(etc.path(), name);
    }

    public StoreMetadata readMetadata() {
        Map<String, String> values = EtcFiles.readMetadata(metadataFile());
        return new StoreMetadata(
                values.getOrDefault("logid", ""),
                Boolean.parseBoolean(values.get("stopped")),
                Boolean.parseBoolean(values.get("deleted")));
    }

    public void writeMetadata(StoreMetadata metadata) {
        etc.writeMetadata(
                metadataFile(),
                Map.of("logId", metadata.logId, "stopped", metadata.stopped, "deleted", metadata.deleted));
    }
}
