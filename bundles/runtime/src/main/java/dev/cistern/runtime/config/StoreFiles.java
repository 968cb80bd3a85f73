package dev.cistern.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.files.AtomicFiles;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where one store's things lie.
 *
 * @param etc holds its settings, and its {@link Memo}
 * @param data holds its log's folder
 */
public record StoreFiles(Path etc, Path data, String name) {
    private static final String NAME = "[a-z0-9_-]{1,63}";
    private static final Pattern CONFIG_FILE = Pattern.compile("cistern\\.store-(.*)\\.cfg");

    /**
     * What Cistern remembers of a store outside its log and outside the file that people edit.
     *
     * @param logId proves that a log was made, so that a vanished folder is not taken for a new store; may be empty
     */
    public record Memo(String logId, boolean stopped, boolean deleted) {
        public static final Memo NONE = new Memo("", false, false);
    }

    public static void checkName(String name) {
        if (!name.matches(NAME)) {
            throw CisternException.invalid(
                    "'" + name + "' cannot be a store's name", "Use 1 to 63 of a-z, 0-9, _ and -");
        }
    }

    /** The names of the stores that have settings or a log. A misnamed file is listed, so that its fault is seen. */
    public static Set<String> namesIn(Path etc, Path data) {
        Set<String> names = new TreeSet<>();
        for (String file : list(etc)) {
            Matcher config = CONFIG_FILE.matcher(file);
            if (config.matches()) {
                names.add(config.group(1));
            }
        }
        for (String folder : list(data)) {
            if (folder.matches(NAME) && new StoreFiles(etc, data, folder).hasLog()) {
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
        return !list(logFolder()).isEmpty();
    }

    /** The settings file as it is now. */
    public ConfigFile readConfig() {
        try {
            return text(configFile())
                    .map(text -> {
                        checkName(name);
                        Map<String, String> settings = ConfigText.parse(text);
                        if (Secrets.areIn(settings)) {
                            keepFromOthers(configFile());
                        }
                        return ConfigFile.of(settings);
                    })
                    .orElse(ConfigFile.ABSENT);
        } catch (CisternException e) {
            return ConfigFile.unreadable(
                    requireNonNull(e.at(configFile().toString()).getMessage()));
        }
    }

    public void writeConfig(Map<String, String> settings) {
        String old = readConfig().fault() == null ? text(configFile()).orElse("") : "";
        write(configFile(), ConfigText.edit(old, settings));
    }

    public Memo readMemo() {
        Map<String, String> values = ConfigText.parse(text(memoFile()).orElse(""));
        return new Memo(
                values.getOrDefault("logId", ""),
                Boolean.parseBoolean(values.get("stopped")),
                Boolean.parseBoolean(values.get("deleted")));
    }

    public void writeMemo(Memo memo) {
        write(
                memoFile(),
                "# Written by Cistern. Keep it with the store's .cfg file.\nlogId = " + memo.logId + "\nstopped = "
                        + memo.stopped + "\ndeleted = " + memo.deleted + "\n");
    }

    public void delete(Path file) {
        try {
            Files.deleteIfExists(file);
            AtomicFiles.syncFolderOf(file);
        } catch (IOException e) {
            throw inaccessible(file, e);
        }
    }

    private static Optional<String> text(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return Optional.of(ConfigText.decode(in.readNBytes(ConfigText.MAX_BYTES + 1)));
        } catch (IOException e) {
            if (Files.notExists(file)) {
                return Optional.empty();
            }
            throw inaccessible(file, e);
        }
    }

    private static void write(Path file, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length > ConfigText.MAX_BYTES) {
            throw CisternException.invalid(
                    "The settings exceed " + (ConfigText.MAX_BYTES >> 10) + " KB", "Shorten them");
        }
        try {
            AtomicFiles.write(file, bytes);
        } catch (IOException e) {
            throw inaccessible(file, e);
        }
    }

    /** An editor leaves a new file readable by all. */
    private static void keepFromOthers(Path file) {
        try {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(file);
            if (permissions.removeIf(permission -> !permission.name().startsWith("OWNER"))) {
                Files.setPosixFilePermissions(file, permissions);
            }
        } catch (IOException | UnsupportedOperationException e) {
            // It is on a read-only volume or another user's, whose owner decides.
        }
    }

    private static List<String> list(Path folder) {
        String[] names = folder.toFile().list();
        return names == null ? List.of() : List.of(names);
    }

    private static CisternException inaccessible(Path file, IOException cause) {
        return CisternException.retry(
                        "Cannot use " + file + ": " + cause, "Check its permissions and the disk's free space")
                .because(cause);
    }
}
