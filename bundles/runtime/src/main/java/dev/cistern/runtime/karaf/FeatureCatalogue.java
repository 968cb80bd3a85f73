package dev.cistern.runtime.karaf;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.ReaderStatus;
import dev.cistern.runtime.store.ReaderCatalogue;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.karaf.features.Feature;
import org.apache.karaf.features.FeaturesService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds readers in Karaf's feature repositories, by the capability {@code cistern.reader;schemes="a,b"}. */
public record FeatureCatalogue(Supplier<@Nullable FeaturesService> features) implements ReaderCatalogue {
    private static final Logger LOG = LoggerFactory.getLogger(FeatureCatalogue.class);
    private static final Pattern CAPABILITY = Pattern.compile("cistern\\.reader;\\s*schemes=\"?([^\";]+)");

    @Override
    public List<ReaderStatus> available() {
        FeaturesService service = features.get();
        try {
            return service == null
                    ? List.of()
                    : Stream.of(service.listFeatures())
                            .flatMap(feature -> readersOf(feature, service.isInstalled(feature)))
                            .distinct()
                            .toList();
        } catch (Exception e) {
            LOG.warn("The feature repositories cannot be read, so no installable reader is known", e);
            return List.of();
        }
    }

    private static Stream<ReaderStatus> readersOf(Feature feature, boolean present) {
        return feature.getCapabilities().stream()
                .flatMap(capability -> CAPABILITY.matcher(capability.getValue()).results())
                .map(schemes -> new ReaderStatus(
                        feature.getName().replaceFirst("^cistern-reader-", ""),
                        List.of(schemes.group(1).strip().split("\\s*,\\s*", -1)),
                        false,
                        present,
                        feature.getName(),
                        requireNonNullElse(feature.getDescription(), ""),
                        "",
                        List.of()));
    }
}
