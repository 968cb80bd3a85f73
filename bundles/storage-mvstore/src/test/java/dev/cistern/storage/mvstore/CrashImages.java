package dev.cistern.storage.mvstore;

import dev.cistern.common.files.Folders;
import dev.cistern.storage.mvstore.io.WatchedFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Permission;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Records the states in which a crash could leave a folder, at every write, sync, rename and deletion. Each point
 * yields three images: everything written (a killed process), only the synced bytes (a power cut), and the synced bytes
 * plus a random subset of the unsynced sectors (a torn write).
 *
 * @param <T> what had been acknowledged as durable when an image was taken
 */
@SuppressWarnings("removal")
final class CrashImages<T> implements WatchedFiles.Watcher, AutoCloseable {
    private static final int SECTOR_BYTES = 4096;

    /** The folder's files at one crash point. Images share the arrays of unchanged files. */
    record Image<T>(Map<String, byte[]> files, T acknowledged) {
        void writeTo(Path folder) throws IOException {
            for (String name : Folders.listNames(folder)) {
                Files.delete(folder.resolve(name));
            }
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                Files.write(folder.resolve(file.getKey()), file.getValue());
            }
        }
    }

    private final Path folder;
    private final Supplier<T> acknowledged;
    private final Random random = new Random(1);
    private final Set<Image<T>> images = new LinkedHashSet<>();
    private final Map<String, byte[]> lastSeen = new HashMap<>();
    private final Map<String, byte[]> synced = new HashMap<>();

    CrashImages(Path folder, Supplier<T> acknowledged) throws IOException {
        this.folder = folder;
        this.acknowledged = acknowledged;
        for (Path segment : TestLog.segmentsIn(folder)) {
            String name = segment.getFileName().toString();
            synced.put(name, contentsOf(name));
        }
        WatchedFiles.watch(this);
        // A security manager is the JDK's only hook that runs before a file is opened, renamed or deleted.
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(Permission permission) {
                if (permission.getName().startsWith(folder.toString())
                        && permission.getActions().matches("write|delete")) {
                    takeImages();
                }
            }
        });
    }

    Set<Image<T>> all() {
        return images;
    }

    @Override
    public void wrote(Path file) {
        takeImages();
    }

    @Override
    public synchronized void synced(Path file) throws IOException {
        String name = file.getFileName().toString();
        synced.put(name.replace(".tmp", ""), contentsOf(name));
        takeImages();
    }

    @Override
    public void close() {
        System.setSecurityManager(null);
        WatchedFiles.watch(file -> {});
        takeImages();
    }

    private synchronized void takeImages() {
        Map<String, byte[]> killed = new TreeMap<>();
        Map<String, byte[]> afterPowerCut = new TreeMap<>();
        Map<String, byte[]> torn = new TreeMap<>();
        for (String name : TestLog.dataFilesIn(folder)) {
            byte[] contents = contentsOf(name);
            byte[] safe = name.matches(".*\\.mv(\\.tmp)?")
                    ? synced.getOrDefault(name.replace(".tmp", ""), new byte[0])
                    : contents;
            killed.put(name, contents);
            afterPowerCut.put(name, safe);
            torn.put(name, safe == contents ? contents : tear(safe, contents));
        }
        T now = acknowledged.get();
        images.add(new Image<>(killed, now));
        images.add(new Image<>(afterPowerCut, now));
        images.add(new Image<>(torn, now));
    }

    private byte[] tear(byte[] before, byte[] after) {
        byte[] torn = after.clone();
        byte[] old = Arrays.copyOf(before, after.length);
        int oneIn = 2 + Math.max(0, after.length - before.length) / SECTOR_BYTES / 2;
        for (int at = 0; at < torn.length; at += SECTOR_BYTES) {
            if (random.nextInt(oneIn) == 0) {
                System.arraycopy(old, at, torn, at, Math.min(SECTOR_BYTES, torn.length - at));
            }
        }
        return torn;
    }

    private byte[] contentsOf(String name) {
        try {
            return lastSeen.merge(
                    name, Files.readAllBytes(folder.resolve(name)), (old, now) -> Arrays.equals(old, now) ? old : now);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
