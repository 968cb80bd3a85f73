package dev.cistern.karaf;

import dev.cistern.common.threads.PeriodicTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Syncs Karaf's own files soon after they change. Karaf rewrites its settings and its bundles in place and syncs nothing, so
 * a power cut could leave them empty, and the container unable to start.
 */
@Component
public final class ContainerSync {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerSync.class);
    private static final Duration PAUSE = Duration.ofMillis(250);
    /** The state of the features is saved some time after their bundles change. */
    private static final long UNSETTLED_NANOS = Duration.ofSeconds(15).toNanos();

    private final Path etc;
    private final Path data;
    private final Map<Path, Map<Path, String>> syncedByFolder = new HashMap<>();
    private final PeriodicTask thread;
    private volatile long lastChangeNanos = System.nanoTime();

    @Activate
    public ContainerSync(BundleContext context) {
        etc = Path.of(context.getProperty("karaf.etc"));
        data = Path.of(context.getProperty("karaf.data"));
        context.addBundleListener(event -> lastChangeNanos = System.nanoTime());
        thread = new PeriodicTask("cistern-container-sync", PAUSE, this::syncChanges);
    }

    @Deactivate
    void deactivate() {
        thread.close();
    }

    private void syncChanges() {
        syncChangesIn(etc);
        if (System.nanoTime() - lastChangeNanos < UNSETTLED_NANOS) {
            List.of("cache", "kar").forEach(name -> syncChangesIn(data.resolve(name)));
        }
    }

    private void syncChangesIn(Path folder) {
        Map<Path, String> before = syncedByFolder.getOrDefault(folder, Map.of());
        Map<Path, String> synced = new HashMap<>();
        try (Stream<Path> files = Files.find(folder, Integer.MAX_VALUE, ContainerSync::isSafeToOpen)) {
            for (Path file : files.toList()) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                String version = attributes.lastModifiedTime().toInstant().toEpochMilli() + " " + attributes.size();
                if (!version.equals(before.get(file))) {
                    sync(file);
                }
                synced.put(file, version);
            }
            syncedByFolder.put(folder, synced);
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("{} is changing, or cannot be read", folder, e);
        }
    }

    /** Closing any descriptor of a locked file drops the lock. */
    private static boolean isSafeToOpen(Path file, BasicFileAttributes attributes) {
        return attributes.isDirectory()
                || (attributes.isRegularFile() && !file.toString().endsWith("lock"));
    }

    private static void sync(Path file) {
        try (FileChannel channel = FileChannel.open(file)) {
            channel.force(true);
        } catch (IOException e) {
            LOG.debug("{} cannot be synced", file, e);
        }
    }
}
