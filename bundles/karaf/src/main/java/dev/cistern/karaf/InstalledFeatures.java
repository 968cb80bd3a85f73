package dev.cistern.karaf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.common.files.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.karaf.features.BootFinished;
import org.apache.karaf.features.Feature;
import org.apache.karaf.features.FeatureEvent;
import org.apache.karaf.features.FeaturesListener;
import org.apache.karaf.features.FeaturesService;
import org.apache.karaf.features.RepositoryEvent;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists the features that an administrator installs or removes in {@code etc/cistern.features}. Karaf knows them only in its bundle
 * cache, which an upgrade, a restore or a new container starts without. At each start, the listed features and those in {@code
 * CISTERN_FEATURES} are installed.
 */
@Component(
        service = {},
        reference = @Reference(name = "afterBoot", service = BootFinished.class))
public final class InstalledFeatures implements FeaturesListener {
    private static final Logger LOG = LoggerFactory.getLogger(InstalledFeatures.class);

    /** The start script sets this property if the bundle cache is new, and so has the archive's default features. */
    private static final String NEW_CACHE = "cistern.newCache";

    /** The default features that Cistern runs without. */
    private static final Pattern OPTIONAL = Pattern.compile("cistern-(reader-.*|webconsole|inspector)");

    private static final String REMOVED = "-";

    private final FeaturesService features;
    private final Path file;

    @Activate
    public InstalledFeatures(BundleContext context, @Reference FeaturesService features) {
        this.features = features;
        file = Path.of(context.getProperty("karaf.etc"), "cistern.features");
    }

    /** Installing waits for the framework, which may be waiting for this activation, so it needs another thread. */
    @Activate
    void activate() {
        features.registerListener(this);
        new Thread(this::applyAll, "cistern-features").start();
    }

    @Deactivate
    void deactivate() {
        features.unregisterListener(this);
    }

    @Override
    public void featureEvent(FeatureEvent event) {
        String name = event.getFeature().getName();
        try {
            if (!event.isReplay()) {
                record(name, required().contains(name), event.getType() == FeatureEvent.EventType.FeatureUninstalled);
            }
        } catch (Exception e) {
            LOG.warn("{} cannot be updated, so an upgrade may forget the change of {}", file, name, e);
        }
    }

    @Override
    public void repositoryEvent(RepositoryEvent event) {
        // A .kar file's repository comes back from deploy/.
    }

    private void applyAll() {
        boolean newCache = System.clearProperty(NEW_CACHE) != null;
        try {
            Set<String> lines = readLines();
            Stream.of(requireNonNullElse(System.getenv("CISTERN_FEATURES"), "").split("[,\\s]+", -1))
                    .filter(name -> !name.isEmpty())
                    .forEach(name -> {
                        lines.remove(REMOVED + name);
                        lines.add(name);
                    });
            if (!requireNonNullElse(System.getenv("CISTERN_CLUSTER"), "").isBlank()) {
                lines.add("cistern-cluster");
            }
            lines.stream().filter(line -> newCache || !line.startsWith(REMOVED)).forEach(this::apply);
        } catch (IOException e) {
            LOG.error("{} cannot be read, so its features are not installed", file, e);
        }
    }

    private void apply(String line) {
        try {
            if (!line.startsWith(REMOVED) && !required().contains(line)) {
                features.installFeature(line);
            } else if (line.startsWith(REMOVED) && required().contains(line.substring(1))) {
                features.uninstallFeature(line.substring(1));
            }
        } catch (Exception e) {
            LOG.error("The feature {}, from CISTERN_FEATURES or {}, was not applied: {}", line, file, e.getMessage());
        }
    }

    private synchronized void record(String name, boolean isRequired, boolean wasUninstalled) throws IOException {
        Set<String> before = readLines();
        Set<String> lines = new TreeSet<>(before);
        if (isRequired) {
            lines.remove(REMOVED + name);
            lines.add(name);
        } else if (wasUninstalled) {
            lines.remove(name);
            if (OPTIONAL.matcher(name).matches()) {
                lines.add(REMOVED + name);
            }
        }
        if (!lines.equals(before)) {
            AtomicFiles.write(
                    file,
                    ("# Written by Cistern: the features that were installed, or removed (-).\n"
                                    + String.join("\n", lines) + "\n")
                            .getBytes(UTF_8));
        }
    }

    private Set<String> readLines() throws IOException {
        List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
        return lines.stream()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private Set<String> required() throws Exception {
        return Stream.of(features.listRequiredFeatures()).map(Feature::getName).collect(Collectors.toSet());
    }
}
