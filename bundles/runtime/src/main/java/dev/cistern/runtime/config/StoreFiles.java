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
    public record StoreMetadata(String logId, boolean stopped, boolean deleted) {
        public static final StoreMetadata NONE = new StoreMetadata("", false, false);
    }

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
        return etc.resolve("cistern.store-" + name + ".cfg");
    }

    public Path memoFile() {
        return etc.resolve("cistern.store-" + name + ".state");
    }

    public Path logFolder() {
        return data.resolve(name);
    }

    public boolean hasLog() {
        return !EtcFiles.list(logFolder()).isEmpty();
    }

    /** The settings file as it is now. */
    public ConfigFile readConfig() {
        return EtcFiles.readConfig(configFile(), name, "store");
    }

    public void writeConfig(Map<String, String> settings) {
        EtcFiles.writeConfig(configFile(), readConfig(), settings);
    }

    public StoreMetadata readMemo() {
        Map<String, String> values = EtcFiles.readMemo(memoFile());
        return new StoreMetadata(
                values.getOrDefault("logid", ""),
                Boolean.parseBoolean(values.get("stopped")),
                Boolean.parseBoolean(values.get("deleted")));
    }

    public void writeMemo(StoreMetadata memo) {
        EtcFiles.writeMemo(memoFile(), Map.of("logId", memo.logId, "stopped", memo.stopped, "deleted", memo.deleted));
    }
}
