package dev.cistern.runtime.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogWriter;
import java.util.Arrays;
import java.util.Optional;

/** Keeps in a log which reader writes it, so that formats can say so with no settings at hand. */
public final class SourceKindState {
    private static final String KEY = "origin";

    private static final String SERVER_KEY = "server";

    private SourceKindState() {}

    public static void note(LogWriter writer, String reader) {
        put(writer, KEY, reader);
    }

    /** Notes how the reader identifies its server. */
    public static void noteServer(LogWriter writer, String server) {
        put(writer, SERVER_KEY, server);
    }

    public static Optional<String> serverOf(ChangeLog log) {
        return get(log, SERVER_KEY);
    }

    public static RecordOrigin of(String name, ChangeLog log) {
        return new RecordOrigin(name, () -> get(log, KEY).orElse("unknown"));
    }

    private static Optional<String> get(ChangeLog log, String key) {
        return Optional.ofNullable(log.state(key).get(key)).map(value -> new String(value, UTF_8));
    }

    private static void put(LogWriter writer, String key, String text) {
        byte[] value = text.getBytes(UTF_8);
        if (!Arrays.equals(writer.stateOf(key).orElse(null), value)) {
            writer.putState(key, value);
        }
    }
}
