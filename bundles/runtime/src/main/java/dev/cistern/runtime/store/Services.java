package dev.cistern.runtime.store;

import dev.cistern.api.reader.ReaderProvider;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The services that are present at one moment. Immutable. */
public record Services(List<Object> present) {
    public static final Services NONE = new Services(List.of());

    public Services with(Object service) {
        return new Services(Stream.concat(present.stream(), Stream.of(service)).toList());
    }

    public Services without(Object service) {
        return new Services(
                present.stream().filter(other -> !other.equals(service)).toList());
    }

    /** In the order in which they came, so that a newcomer displaces none that is in use. */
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
}
