package dev.cistern.runtime.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.storage.ChangeLog;
import java.util.Optional;

/**
 * Records in a log which reader writes it and which server it comes from. Formats and sinks need both even when the
 * store's settings are missing. Each is one state key whose value is plain UTF-8, without a format version.
 */
public final class SourceKindState {
    private static final StateCodec<String> READER = textUnder("origin");
    private static final StateCodec<String> SERVER = textUnder("server");

    private SourceKindState() {}

    public static void recordReader(LogState log, String reader) {
        new StateMap<>(log, READER).put("", reader);
    }

    /** Records the identity that the reader gives for its server. */
    public static void recordServer(LogState log, String server) {
        new StateMap<>(log, SERVER).put("", server);
    }

    public static Optional<String> serverOf(ChangeLog log) {
        return SERVER.read(log, "");
    }

    /** What a format shows as the origin of a log's records. The name is the store's, or a sink's topic prefix. */
    public static RecordOrigin originOf(String name, ChangeLog log) {
        return new RecordOrigin(name, () -> READER.read(log, "").orElse("unknown"));
    }

    private static StateCodec<String> textUnder(String key) {
        return new StateCodec<>(
                key, (text, out) -> out.put(text.getBytes(UTF_8)), in -> new String(in.bytes(in.remaining()), UTF_8));
    }
}
