package dev.cistern.runtime.config;

import dev.cistern.api.admin.SinkAdministration;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Where one sink's settings and its {@link SinkMetadata} lie. */
public record SinkFiles(Path etc, String name) {
    /**
     * What Cistern remembers of a sink. Its position is in its target.
     *
     * @param logId the log that it reads; empty until it has first connected or been moved
     * @param movedTo where an administrator has moved it, until the target knows
     */
    public record SinkMetadata(String logId, boolean stopped, OptionalLong movedTo) {}

    /** The names of the sinks that have settings or a memo. */
    public static Set<String> namesIn(Path etc) {
        return EtcFiles.namesIn(etc, "sink", "cfg|state");
    }

    public Path configFile() {
        return etc.resolve("cistern.sink-" + name + ".cfg");
    }

    public Path memoFile() {
        return etc.resolve("cistern.sink-" + name + ".state");
    }

    public String consumerId() {
        return SinkAdministration.CONSUMER_PREFIX + name;
    }

    public ConfigFile readConfig() {
        return EtcFiles.readConfig(configFile(), name, "sink");
    }

    public void writeConfig(Map<String, String> settings) {
        EtcFiles.writeConfig(configFile(), readConfig(), settings);
    }

    public SinkMetadata readMemo() {
        Map<String, String> values = EtcFiles.readMemo(memoFile());
        String movedTo = values.getOrDefault("movedto", "");
        return new SinkMetadata(
                values.getOrDefault("logid", ""),
                Boolean.parseBoolean(values.get("stopped")),
                movedTo.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(movedTo)) : OptionalLong.empty());
    }

    public void writeMemo(SinkMetadata memo) {
        String movedTo = memo.movedTo.isPresent() ? String.valueOf(memo.movedTo.getAsLong()) : "";
        EtcFiles.writeMemo(memoFile(), Map.of("logId", memo.logId, "stopped", memo.stopped, "movedTo", movedTo));
    }
}
