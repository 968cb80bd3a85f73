package dev.cistern.runtime.config;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.common.files.LocalFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** The paths of one sink's settings file and of its {@link SinkMetadata}. */
public record SinkFiles(EtcFolder etc, String name) {
    /**
     * What Cistern stores about a sink. Its position is in its target, or else is its consumer offset in the log.
     *
     * @param logId the log that the sink reads; empty until the sink has first connected or been moved
     * @param movedTo the offset to which an administrator has moved the sink, until the target has stored it
     */
    public record SinkMetadata(String logId, boolean stopped, OptionalLong movedTo) {}

    /** The names of the sinks that have a settings file or a metadata file. */
    public static Set<String> namesIn(Path etc) {
        return EtcFiles.namesIn(etc, "sink", "cfg|state");
    }

    /** The same files, for a delivery. In a cluster, its changes are refused once another member leads its store. */
    public SinkFiles ownedBy(String store) {
        return new SinkFiles(etc.forLeaderOf(store), name);
    }

    public Path configFile() {
        return ConfigKind.SINK.configFile(etc.path(), name);
    }

    public Path metadataFile() {
        return ConfigKind.SINK.metadataFile(etc.path(), name);
    }

    public Path coverageFile() {
        return etc.resolve("cistern.sink-" + name + ".tables");
    }

    /** Empty for a sink that has not connected yet. */
    public Optional<SinkCoverage> readCoverage() {
        try {
            return LocalFiles.read(coverageFile()).map(SinkCoverage::decode);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw CisternException.fatal(
                            coverageFile() + " cannot be read: " + e.getMessage(),
                            "Restore it; or delete it, run cdc:snapshot and start the sink")
                    .because(e);
        }
    }

    public void writeCoverage(SinkCoverage coverage) {
        etc.write(coverageFile(), coverage.encode());
    }

    public Path comparisonFile() {
        return etc.resolve("cistern.sink-" + name + ".comparison");
    }

    /** Empty for a sink that has never been compared. */
    public Optional<byte[]> readComparison() {
        return LocalFiles.read(comparisonFile());
    }

    public void writeComparison(byte[] progress) {
        etc.write(comparisonFile(), progress);
    }

    /** The earlier names of the columns that the sink leaves out. Empty if none is known. */
    public Optional<byte[]> readColumnHistory() {
        return LocalFiles.read(columnsFile());
    }

    public void writeColumnHistory(byte[] history) {
        etc.write(columnsFile(), history);
    }

    public String consumerId() {
        return SinkAdministration.CONSUMER_PREFIX + name;
    }

    /** The shell command that moves this sink, for use in remedies. */
    public String seekCommand(String store, String position) {
        return "cdc:seek " + store + " " + consumerId() + " " + position;
    }

    public SinkMetadata readMetadata() {
        Map<String, String> values = EtcFiles.readMetadata(metadataFile());
        String movedTo = values.getOrDefault("movedto", "");
        return new SinkMetadata(
                values.getOrDefault("logid", ""),
                Boolean.parseBoolean(values.get("stopped")),
                movedTo.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(movedTo)) : OptionalLong.empty());
    }

    public void writeMetadata(SinkMetadata metadata) {
        String movedTo = metadata.movedTo.isPresent() ? String.valueOf(metadata.movedTo.getAsLong()) : "";
        etc.writeMetadata(
                metadataFile(), Map.of("logId", metadata.logId, "stopped", metadata.stopped, "movedTo", movedTo));
    }

    /** Deletes what Cistern has stored about the sink. The metadata goes last, because it keeps the sink listed. */
    public void deleteState() {
        Stream.of(coverageFile(), comparisonFile(), columnsFile(), metadataFile())
                .forEach(etc::delete);
    }

    private Path columnsFile() {
        return etc.resolve("cistern.sink-" + name + ".columns");
    }
}
