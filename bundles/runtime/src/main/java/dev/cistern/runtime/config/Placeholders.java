package dev.cistern.runtime.config;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Settings;
import dev.cistern.common.files.LocalFiles;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves {@code $[env:NAME]} and {@code $[secret:file]} in settings. A placeholder without a value is an error, never
 * an empty string.
 *
 * @param secretsFolder the folder against which a secret's relative path is resolved
 */
public record Placeholders(Function<String, @Nullable String> environment, Path secretsFolder) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\[(env|secret):([^\\]]*)]|\\$\\{env:([^}]*)}");

    Settings resolve(Map<String, String> written) {
        Secrets.refuseMisplaced(written);
        Map<String, String> resolved = new HashMap<>();
        written.forEach((key, text) ->
                resolved.put(key, PLACEHOLDER.matcher(text).replaceAll(found -> {
                    String name = requireNonNullElse(found.group(2), found.group(3));
                    String value = "secret".equals(found.group(1)) ? secret(key, name) : variable(key, name);
                    return Matcher.quoteReplacement(value);
                })));
        return new Settings(resolved);
    }

    private String variable(String key, String name) {
        String value = environment.apply(name);
        if (value == null) {
            throw CisternException.invalid(
                    "The setting " + key + " needs the variable " + name + ", which is not set",
                    "Set it and restart Cistern");
        }
        return value;
    }

    private String secret(String key, String name) {
        File file = secretsFolder.resolve(name).toFile();
        try (InputStream in = new FileInputStream(file)) {
            return ConfigText.decode(in.readNBytes(LocalFiles.MAX_SETTINGS_BYTES + 1))
                    .replaceFirst("\r?\n\\z", "");
        } catch (IOException e) {
            throw CisternException.invalid(
                            "The setting " + key + " needs the file " + file + ", which cannot be read",
                            "Create it, or correct its name")
                    .because(e);
        }
    }
}
