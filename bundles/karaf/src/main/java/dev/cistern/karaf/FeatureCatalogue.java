package dev.cistern.karaf;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.PluginStatus;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.karaf.features.Feature;
import org.apache.karaf.features.FeaturesService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds plugins in Karaf's feature repositories, by a capability such as {@code cistern.reader;schemes="a,b"}.
 *
 * @param kind {@code reader} or {@code sink}, or a pattern for both
 */
record FeatureCatalogue(String kind, FeaturesService service) {
    private static final Logger LOG = LoggerFactory.getLogger(FeatureCatalogue.class);

    List<PluginStatus> available() {
        try {
            return Stream.of(service.listFeatures())
                    .flatMap(feature -> pluginsOf(feature, service.isInstalled(feature)))
                    .distinct()
                    .toList();
        } catch (Exception e) {
            LOG.warn("The feature repositories cannot be read, so no installable readers or sinks are listed", e);
            return List.of();
        }
    }

    private Stream<PluginStatus> pluginsOf(Feature feature, boolean present) {
        Pattern schemesOf = Pattern.compile("cistern\\." + kind + ";\\s*schemes=\"?([^\";]+)");
        return feature.getCapabilities().stream()
                .flatMap(capability -> schemesOf.matcher(capability.getValue()).results())
                .map(schemes -> new PluginStatus(
                        feature.getName().replaceFirst("^cistern-" + kind + "-", ""),
                        List.of(schemes.group(1).strip().split("\\s*,\\s*", -1)),
                        false,
                        present,
                        feature.getName(),
                        requireNonNullElse(feature.getDescription(), ""),
                        "",
                        List.of()));
    }
}
