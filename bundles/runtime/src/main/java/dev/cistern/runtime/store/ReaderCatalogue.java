package dev.cistern.runtime.store;

import dev.cistern.api.admin.ReaderStatus;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The readers that could be installed. */
@FunctionalInterface
public interface ReaderCatalogue {
    /** Each as if it were not installed. */
    List<ReaderStatus> available();

    default Optional<String> featureFor(String scheme) {
        return available().stream()
                .filter(reader -> reader.schemes().contains(scheme))
                .flatMap(reader -> Stream.ofNullable(reader.feature()))
                .findFirst();
    }
}
