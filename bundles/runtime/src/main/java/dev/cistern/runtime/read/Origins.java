package dev.cistern.runtime.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.format.Origin;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogWriter;
import java.util.Arrays;

/** Keeps in a log which reader writes it, so that formats can say so with no settings at hand. */
public final class Origins {
    private static final String KEY = "origin";

    private Origins() {}

    public static void note(LogWriter writer, String reader) {
        byte[] name = reader.getBytes(UTF_8);
        if (!Arrays.equals(writer.state().get(KEY), name)) {
            writer.putState(KEY, name);
        }
    }

    public static Origin of(String name, ChangeLog log) {
        return new Origin(name, () -> {
            byte[] reader = log.state(KEY).get(KEY);
            return reader == null ? "unknown" : new String(reader, UTF_8);
        });
    }
}
