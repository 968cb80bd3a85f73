package dev.cistern.runtime.services;

import dev.cistern.api.CisternException;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.sink.SinkProvider;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The OSGi services that are registered at one moment. Immutable. */
public record ServiceSet(List<Object> present) {
    public static final ServiceSet NONE = new ServiceSet(List.of());

    /** The formats bundle registers these formats one by one, so a missing one may be about to start. */
    private static final Set<String> BUILT_IN_FORMATS = Set.of(
            "json", "debezium-json", "debezium-json-schema", "debezium-json-readable", "canal-json", "kafka-connect");

    public ServiceSet with(Object service) {
        return new ServiceSet(
                Stream.concat(present.stream(), Stream.of(service)).toList());
    }

    public ServiceSet without(Object service) {
        return new ServiceSet(
                present.stream().filter(other -> !other.equals(service)).toList());
    }

    /** The services of a type, in the order of their arrival, so that a new service never displaces one in use. */
    public <T> Stream<T> all(Class<T> type) {
        return present.stream().filter(type::isInstance).map(type::cast);
    }

    public <T> Optional<T> first(Class<T> type) {
        return all(type).findFirst();
    }

    public Optional<ReaderProvider> reader(String scheme) {
        return all(ReaderProvider.class)
                .filter(reader -> reader.schemes().contains(scheme))
                .findFirst();
    }

    public Optional<SinkProvider> sink(String scheme) {
        return all(SinkProvider.class)
                .filter(sink -> sink.schemes().contains(scheme))
                .findFirst();
    }

    /** The format with a name. Empty while the formats bundle is stopped or starting; otherwise an unknown name is refused. */
    public Optional<RecordFormat> format(String name) {
        List<String> names = formatNames();
        if (!names.isEmpty() && !names.contains(name) && !BUILT_IN_FORMATS.contains(name)) {
            throw CisternException.invalid("There is no format " + name, "Use one of " + String.join(", ", names));
        }
        return findFormat(name);
    }

    public Optional<RecordFormat> findFormat(String name) {
        return all(RecordFormat.class)
                .filter(format -> format.name().equals(name))
                .findFirst();
    }

    public List<String> formatNames() {
        return all(RecordFormat.class).map(RecordFormat::name).sorted().toList();
    }
}
