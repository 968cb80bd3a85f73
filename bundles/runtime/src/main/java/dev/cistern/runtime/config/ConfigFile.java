package dev.cistern.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.admin.StaleSettingsException;
import java.security.GeneralSecurityException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a settings file at the time when it was read.
 *
 * @param error why the file could not be read or parsed; null if it could
 */
public record ConfigFile(
        boolean exists,
        Map<String, String> settings,
        @Nullable String error) {
    public static final ConfigFile ABSENT = new ConfigFile(false, Map.of(), null);

    private static final String DIGEST = "HmacSHA256";
    private static final int VERSION_BYTES = 12;

    /** The version is a keyed hash, so that a user who may see it cannot test guessed passwords against it. */
    private static final SecretKeySpec VERSION_KEY =
            new SecretKeySpec(UUID.randomUUID().toString().getBytes(UTF_8), DIGEST);

    /** A token for optimistic locking. It changes with the settings, and also after a restart. */
    public String version() {
        try {
            Mac digest = Mac.getInstance(DIGEST);
            digest.init(VERSION_KEY);
            new TreeMap<>(settings).forEach((key, value) -> digest.update((key + "=" + value + "\n").getBytes(UTF_8)));
            return HexFormat.of().formatHex(digest.doFinal(), 0, VERSION_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Refuses a change that is based on another version of the settings. A null version skips the check. */
    public void requireVersion(@Nullable String expected, String subject) {
        if (expected != null && !(exists && expected.equals(version()))) {
            throw new StaleSettingsException(subject);
        }
    }

    static ConfigFile of(Map<String, String> settings) {
        return new ConfigFile(true, Collections.unmodifiableMap(settings), null);
    }

    static ConfigFile unreadable(String error) {
        return new ConfigFile(true, Map.of(), error);
    }

    /** Lists only the keys, since values may be secrets. */
    @Override
    public String toString() {
        return "ConfigFile" + settings.keySet();
    }
}
