package dev.cistern.runtime.config;

import dev.cistern.common.files.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds and reads the files of stores and sinks in {@code etc/}: the {@code .cfg} files that administrators edit, and
 * the {@code .state} files that hold Cistern's metadata.
 */
final class EtcFiles {
    private EtcFiles() {}

    static boolean isName(String text) {
        return text.matches("[a-z0-9_-]{1,63}");
    }

    /** The names in all files that are called {@code cistern.<kind>-<name>.<extension>}. */
    static Set<String> namesIn(Path etc, String kind, String extensionPattern) {
        Pattern file = Pattern.compile("cistern\\." + kind + "-(.*)\\.(?:" + extensionPattern + ")");
        return LocalFiles.list(etc).stream()
                .map(file::matcher)
                .filter(Matcher::matches)
                .map(found -> found.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Reads a metadata file, with its keys in lower case. Empty if the file does not exist. */
    static Map<String, String> readMetadata(Path file) {
        return ConfigText.parse(readText(file).orElse(""));
    }

    /** Empty if the file does not exist. */
    static Optional<String> readText(Path file) {
        return LocalFiles.read(file, LocalFiles.MAX_SETTINGS_BYTES + 1).map(ConfigText::decode);
    }

    /**
     * Makes a file private to its owner. An editor leaves a new file readable by all, and even a file that does not
     * parse may contain a password.
     */
    static void restrictToOwner(Path file) {
        try {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(file);
            if (permissions.removeIf(permission -> !permission.name().startsWith("OWNER"))) {
                Files.setPosixFilePermissions(file, permissions);
            }
        } catch (IOException | UnsupportedOperationException e) {
            // The file is absent, on a read-only volume, or owned by another user, who then decides on its permissions.
        }
    }
}
