package dev.cistern.runtime.state;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.snapshot.LogAppender;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A map of the log's state under one prefix, which writes only what changes. Each value starts with a format version. */
public final class StateMap<T> {
    /** The stored form of a kind of value. */
    public record Form<T>(String prefix, BiConsumer<T, ByteWriter> encoder, Function<ByteReader, T> decoder) {
        /** A value as a log holds it, with no capture at hand. */
        public Optional<T> in(ChangeLog log, String key) {
            return Optional.ofNullable(log.state(prefix + key).get(prefix + key))
                    .map(this::decode);
        }

        private T decode(byte[] stored) {
            ByteReader in = new ByteReader(stored);
            int version = in.u8();
            if (version != FORMAT_VERSION) {
                throw CisternException.fatal(
                        "The state of a snapshot has format version " + version,
                        "Use the release of Cistern that wrote it");
            }
            return decoder.apply(in);
        }
    }

    /** The key of a shelf's only value, or of the one that stands for all tables. */
    public static final String ONE = "*";

    private static final int FORMAT_VERSION = 1;

    private final LogAppender log;
    private final Form<T> form;
    private final NavigableMap<String, T> values = new TreeMap<>();

    public StateMap(LogAppender log, Form<T> form) {
        this.log = log;
        this.form = form;
        log.state(form.prefix)
                .forEach((key, stored) -> values.put(key.substring(form.prefix.length()), form.decode(stored)));
    }

    /** A dot would not do, since names may hold one. */
    public static String keyOf(TableId table) {
        return table.namespace() + '\0' + table.table();
    }

    public Optional<T> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    public Optional<T> first() {
        return Optional.ofNullable(values.firstEntry()).map(Map.Entry::getValue);
    }

    public List<String> keys() {
        return List.copyOf(values.keySet());
    }

    public Stream<T> values() {
        return values.values().stream();
    }

    public int size() {
        return values.size();
    }

    public void put(String key, T value) {
        if (!value.equals(values.put(key, value))) {
            ByteWriter out = new ByteWriter().put(FORMAT_VERSION);
            form.encoder.accept(value, out);
            log.putState(form.prefix + key, out.toByteArray());
        }
    }

    public void remove(String key) {
        if (values.remove(key) != null) {
            log.putState(form.prefix + key, null);
        }
    }

    public void clear() {
        keys().forEach(this::remove);
    }
}
