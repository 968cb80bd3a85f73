package dev.cistern.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.LocalFiles;
import dev.cistern.runtime.services.Membership;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The folder {@code etc/}, through which the files of stores and sinks are changed. In a cluster, a change goes to every member.
 *
 * @param ownedBy a store that this member must lead for a change to take effect; null if there is no such condition
 */
public record EtcFolder(
        Path path, Membership membership, @Nullable String ownedBy) {
    public EtcFolder(Path path, Membership membership) {
        this(path, membership, null);
    }

    public Path resolve(String fileName) {
        return path.resolve(fileName);
    }

    /** The same folder, for changes that a cluster must refuse once this member no longer leads a store. */
    EtcFolder forLeaderOf(String store) {
        return new EtcFolder(path, membership, store);
    }

    /** A cluster also forgets a store's log when its metadata is deleted, so it is asked even if the file is absent. */
    public void delete(Path file) {
        membership
                .require()
                .ifPresentOrElse(
                        cluster -> cluster.writeFile(nameOf(file), null, ownedBy), () -> LocalFiles.delete(file));
    }

    void write(Path file, byte[] contents) {
        membership
                .require()
                .ifPresentOrElse(
                        cluster -> cluster.writeFile(nameOf(file), contents, ownedBy),
                        () -> LocalFiles.write(file, contents));
    }

    void writeText(Path file, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length > LocalFiles.MAX_SETTINGS_BYTES) {
            throw CisternException.invalid(
                    "The settings exceed " + (LocalFiles.MAX_SETTINGS_BYTES >> 10) + " KB", "Shorten them");
        }
        write(file, bytes);
    }

    void writeMetadata(Path file, Map<String, Object> values) {
        StringBuilder text = new StringBuilder("# Written by Cistern. Keep it with the .cfg file of the same name.\n");
        new TreeMap<>(values).forEach((key, value) -> text.append(key + " = " + value + "\n"));
        writeText(file, text.toString());
    }

    private static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }
}
