package dev.cistern.runtime.config;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a settings file in {@code etc/} configures. The lower-case name appears in file names and in messages. */
public enum ConfigKind {
    STORE,
    SINK;

    public void checkName(String name) {
        if (!EtcFiles.isName(name)) {
            throw CisternException.invalid(
                    "'" + name + "' cannot be a " + this + "'s name", "Use 1 to 63 of a-z, 0-9, _ and -");
        }
    }

    /** The file that administrators edit. */
    public Path configFile(Path etc, String name) {
        return etc.resolve(configFileName(name));
    }

    /** The store or sink of this kind to which a settings file or a metadata file belongs. */
    public Optional<String> ownerOf(String fileName) {
        Matcher parts =
                Pattern.compile("cistern\\." + this + "-(.+)\\.(cfg|state)").matcher(fileName);
        return parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
    }

    String configFileName(String name) {
        return "cistern." + this + "-" + name + ".cfg";
    }

    /** The file in which Cistern keeps its own metadata about the store or sink. */
    Path metadataFile(Path etc, String name) {
        return etc.resolve("cistern." + this + "-" + name + ".state");
    }

    /** Reads a settings file. A file that is unreadable or malformed gives a result with an error, not an exception. */
    public ConfigFile readConfig(Path etc, String name) {
        Path file = configFile(etc, name);
        EtcFiles.restrictToOwner(file);
        try {
            return EtcFiles.readText(file)
                    .map(text -> {
                        checkName(name);
                        return ConfigFile.of(ConfigText.parse(text));
                    })
                    .orElse(ConfigFile.ABSENT);
        } catch (CisternException e) {
            return ConfigFile.unreadable(requireNonNull(e.at(file.toString()).getMessage()));
        }
    }

    /** Refuses to replace or delete a file that a deployment provides, since the change would fail or be undone at the next start. */
    public void requireOwnFile(Path etc, String name) {
        Path file = configFile(etc, name);
        if (Files.exists(file) && (Files.isSymbolicLink(file) || !Files.isWritable(file))) {
            throw CisternException.conflict(
                    "The " + this + " " + name + " is declared elsewhere: " + file + " is a link or is read-only",
                    "Change or remove the variable or the file that declares it");
        }
    }

    /** Replaces the settings in a file. The file's comments are kept, unless the file cannot be parsed. */
    public void writeConfig(EtcFolder etc, String name, Map<String, String> settings) {
        Path file = configFile(etc.path(), name);
        String text = readConfig(etc.path(), name).error() == null
                ? EtcFiles.readText(file).orElse("")
                : "";
        etc.writeText(file, ConfigText.edit(text, settings));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
