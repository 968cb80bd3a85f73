package dev.cistern.runtime.state;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.storage.ChangeLog;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * How one kind of value is stored in a log's state. Immutable.
 *
 * @param prefix what the keys of all such values start with
 */
public record StateCodec<T>(String prefix, BiConsumer<T, ByteWriter> encoder, Function<ByteReader, T> decoder) {
    private static final int FORMAT_VERSION = 1;

    /** A codec whose values start with one byte that holds the format version. Use it for every new kind of value. */
    public static <T> StateCodec<T> versioned(
            String prefix, BiConsumer<T, ByteWriter> encoder, Function<ByteReader, T> decoder) {
        return new StateCodec<>(prefix, (value, out) -> encoder.accept(value, out.put(FORMAT_VERSION)), in -> {
            int version = in.u8();
            if (version != FORMAT_VERSION) {
                throw CisternException.fatal(
                        "The log's state under '" + prefix + "' has the unknown format version " + version,
                        "Use the version of Cistern that wrote it");
            }
            return decoder.apply(in);
        });
    }

    /** Reads one stored value. It works while no capture is running. */
    public Optional<T> read(ChangeLog log, String key) {
        return Optional.ofNullable(log.stateWithPrefix(prefix + key).get(prefix + key))
                .map(this::decode);
    }

    /** Decodes the entries that a log returned for the prefix, and strips the prefix from their keys. */
    public NavigableMap<String, T> decodeAll(Map<String, byte[]> entries) {
        NavigableMap<String, T> values = new TreeMap<>();
        entries.forEach((key, stored) -> values.put(key.substring(prefix.length()), decode(stored)));
        return values;
    }

    public T decode(byte[] stored) {
        return decoder.apply(new ByteReader(stored));
    }

    /** Encodes a value in a buffer that the caller may reuse, and returns a copy of the bytes. */
    public byte[] encode(T value, ByteWriter buffer) {
        encoder.accept(value, buffer.clear());
        return buffer.toByteArray();
    }
}
