package dev.cistern.runtime.config;

import dev.cistern.common.files.LocalFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds files in {@code etc/} that look like settings files but are ignored because of their names, as when an editor
 * has appended {@code .txt}. Thread-safe.
 */
public final class MisnamedFiles {
    private static final Logger LOG = LoggerFactory.getLogger(MisnamedFiles.class);

    private final Path etc;
    private final ConfigKind kind;
    private final Pattern misnamed;
    private volatile Map<String, String> warnings = Map.of();

    public MisnamedFiles(Path etc, ConfigKind kind) {
        this.etc = etc;
        this.kind = kind;
        misnamed = Pattern.compile(
                "cistern[._-]" + kind
                        + "[._-]([a-z0-9_-]{1,63})(\\.cfg)?(\\.(txt|rtf|cfg|conf|config|ini|properties))?",
                Pattern.CASE_INSENSITIVE);
    }

    /** Lists the folder again, and returns the names of the stores or sinks that misnamed files are meant for. */
    public Set<String> refresh() {
        Map<String, String> found = new HashMap<>();
        for (String file : LocalFiles.list(etc)) {
            Matcher parts = misnamed.matcher(file);
            if (parts.matches() && !file.equals(kind.configFileName(parts.group(1)))) {
                String name = parts.group(1).toLowerCase(Locale.ROOT);
                String remedy = "Rename it to " + kind.configFileName(name) + ", or remove it.";
                found.put(name, etc.resolve(file) + " is not read. " + remedy);
                EtcFiles.restrictToOwner(etc.resolve(file));
            }
        }
        found.values().stream()
                .filter(warning -> !warnings.containsValue(warning))
                .forEach(LOG::warn);
        warnings = found;
        return found.keySet();
    }

    public Optional<String> warningFor(String name) {
        return Optional.ofNullable(warnings.get(name));
    }
}
