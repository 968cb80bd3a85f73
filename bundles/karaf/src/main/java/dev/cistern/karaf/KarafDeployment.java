package dev.cistern.karaf;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Deployment;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.sink.SinkProvider;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.karaf.features.BundleInfo;
import org.apache.karaf.features.Feature;
import org.apache.karaf.features.FeaturesService;
import org.apache.karaf.kar.KarService;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * Installs and removes readers and sinks through Karaf's own services, so that Karaf's shell and web console show the
 * same state.
 */
@Component
public final class KarafDeployment implements Deployment {
    private static final long MAX_KAR_BYTES = 256L << 20;

    private interface Work {
        void run() throws Exception;
    }

    private final BundleContext context;
    private final FeaturesService features;
    private final KarService kars;

    @Activate
    public KarafDeployment(BundleContext context, @Reference FeaturesService features, @Reference KarService kars) {
        this.context = context;
        this.features = features;
        this.kars = kars;
    }

    @Override
    public List<PluginStatus> readers() {
        return new FeatureCatalogue("reader", features).available();
    }

    @Override
    public List<PluginStatus> sinks() {
        return new FeatureCatalogue("sink", features).available();
    }

    @Override
    public void install(String name) {
        runInKaraf("install " + name, () -> {
            Feature feature = name.matches("cistern(-[\\w-]+)?") && features.getFeature(name) != null
                    ? features.getFeature(name)
                    : pluginFeature(name);
            if (!features.isInstalled(feature)) {
                features.installFeature(feature.getName());
            }
            for (Bundle bundle : bundlesOf(feature)) {
                bundle.start();
            }
        });
    }

    @Override
    public void stop(String name) {
        runInKaraf("stop " + name, () -> {
            for (Bundle bundle : bundlesOf(pluginFeature(name))) {
                ServiceReference<?>[] services = bundle.getRegisteredServices();
                if (services != null && Stream.of(services).anyMatch(KarafDeployment::isPlugin)) {
                    bundle.stop();
                }
            }
        });
    }

    @Override
    public void uninstall(String name) {
        runInKaraf("remove " + name, () -> {
            if (features.isInstalled(pluginFeature(name))) {
                features.uninstallFeature(name);
            }
        });
    }

    @Override
    public void deploy(String fileName, InputStream kar) {
        if (!fileName.matches("\\w[\\w. ()-]{0,120}\\.kar")) {
            throw CisternException.invalid(
                    "The file name is not valid for a .kar file",
                    "Use letters, digits, dots and hyphens, and end it in .kar");
        }
        runInKaraf("install " + fileName, () -> {
            Path folder = Files.createTempDirectory("cistern");
            Path file = folder.resolve(fileName.replaceAll("[ ()]", "_"));
            try {
                save(kar, file);
                kars.install(file.toUri());
                // Karaf installs the files in deploy/ again after an upgrade, and skips one that is installed.
                Path deploy = Files.createDirectories(Path.of(context.getProperty("karaf.base"), "deploy"));
                Files.move(file, deploy.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            } finally {
                Files.deleteIfExists(file);
                Files.delete(folder);
            }
        });
    }

    private static void save(InputStream kar, Path file) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            long size = 0;
            for (byte[] part = kar.readNBytes(1 << 16); part.length > 0; part = kar.readNBytes(1 << 16)) {
                size += part.length;
                if (size > MAX_KAR_BYTES) {
                    throw CisternException.invalid(
                            "The file is larger than " + (MAX_KAR_BYTES >> 20) + " MB", "Put it in deploy/ instead");
                }
                out.write(part);
            }
        }
        try (ZipFile zip = new ZipFile(file.toFile())) {
            if (zip.stream().noneMatch(entry -> entry.getName().matches("repository/.*\\.xml"))) {
                throw new ZipException("it holds no features");
            }
        } catch (ZipException e) {
            throw CisternException.invalid("The file is not a Karaf archive", "Choose the .kar of a reader or a sink")
                    .because(e);
        }
    }

    private Feature pluginFeature(String name) throws Exception {
        List<PluginStatus> plugins = new FeatureCatalogue("(?:reader|sink)", features).available();
        if (plugins.stream().noneMatch(plugin -> name.equals(plugin.feature()))) {
            throw CisternException.notFound(
                    "No reader or sink has the feature " + name, "List the readers and the kinds of sink");
        }
        return features.getFeature(name);
    }

    private List<Bundle> bundlesOf(Feature feature) {
        return feature.getBundles().stream()
                .map(BundleInfo::getLocation)
                .flatMap(location -> Stream.ofNullable(context.getBundle(location)))
                .toList();
    }

    private static boolean isPlugin(ServiceReference<?> service) {
        return !Collections.disjoint(
                List.of((String[]) service.getProperty("objectClass")),
                List.of(ReaderProvider.class.getName(), SinkProvider.class.getName()));
    }

    private static void runInKaraf(String action, Work work) {
        try {
            work.run();
        } catch (CisternException e) {
            throw e;
        } catch (Exception e) {
            throw CisternException.conflict(
                            "Karaf could not " + action + ": " + e.getMessage(), "See data/log/karaf.log")
                    .because(e);
        }
    }
}
