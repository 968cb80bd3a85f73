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
 * Syncs Karaf's own files soon after they change. Karaf rewrites its settings and its bundles in place and syncs
 * nothing, so a power cut could leave those files empty and the container unable to start.
 *
 * <p>Folders are walked only after an event. Bundle events cover the bundle cache. The file system's events cover
 * {@code etc/}, because Configuration Admin's events miss files such as {@code users.properties}, and do not say when a
 * file has been written. All walks run on one thread.
 */
@Component
public final class ContainerSync {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerSync.class);
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(250);

    /** Karaf saves the state of its features some time after their bundles change, so syncing continues this long. */
    private static final long BUNDLE_SETTLE_NANOS = Duration.ofSeconds(15).toNanos();

    private final Path etc;
    private final Path data;
    private final FolderChanges etcChanges;

    /** For each walked folder, the modification time and size that each file had when it was last synced. */
    private final Map<Path, Map<Path, String>> syncedByFolder = new HashMap<>();

    private final PeriodicTask task;

    private volatile long lastBundleEventNanos = System.nanoTime();
    private boolean etcNeedsSync;

    @Activate
    public ContainerSync(BundleContext context) {
        etc = Path.of(context.getProperty("karaf.etc"));
        data = Path.of(context.getProperty("karaf.data"));
        etcChanges = new FolderChanges(etc);
        context.addBundleListener(event -> lastBundleEventNanos = System.nanoTime());
        task = new PeriodicTask("cistern-container-sync", CHECK_INTERVAL, this::syncChanges);
    }

    @Deactivate
    void deactivate() throws IOException {
        task.close();
        etcChanges.close();
    }

    private void syncChanges() {
        boolean bundlesChanging = System.nanoTime() - lastBundleEventNanos < BUNDLE_SETTLE_NANOS;
        // The events are taken before the walk, so that a write during the walk causes another walk.
        if (etcChanges.poll() || bundlesChanging || etcNeedsSync) {
            etcNeedsSync = !syncChangesIn(etc);
        }
        if (bundlesChanging) {
            List.of("cache", "kar").forEach(name -> syncChangesIn(data.resolve(name)));
        }
    }

    /** Returns false if the walk failed and must be repeated. */
    private boolean syncChangesIn(Path folder) {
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
            return true;
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("{} is changing, or cannot be read", folder, e);
            return false;
        }
    }

    /** Skips lock files, because closing any descriptor of a locked file releases the process's lock. */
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
