package dev.cistern.storage.mvstore;

import dev.cistern.storage.mvstore.io.WatchedFiles;
import java.io.File;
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
 * Records what a crash would leave of a folder at every write, sync, rename and deletion in it: all that was written,
 * as after a kill; only what was synced; and a random part of the unsynced sectors.
 *
 * @param <T> what had been promised at that moment
 */
@SuppressWarnings("removal")
final class CrashImages<T> implements WatchedFiles.Watcher, AutoCloseable {
    private static final int SECTOR_BYTES = 4096;

    /** Unchanged files share their bytes. */
    record Image<T>(Map<String, byte[]> files, T promised) {
        void writeTo(Path folder) throws IOException {
            for (File old : folder.toFile().listFiles()) {
                Files.delete(old.toPath());
            }
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                Files.write(folder.resolve(file.getKey()), file.getValue());
            }
        }
    }

    private final Path folder;
    private final Supplier<T> promised;
    private final Random random = new Random(1);
    private final Set<Image<T>> images = new LinkedHashSet<>();
    private final Map<String, byte[]> lastSeen = new HashMap<>();
    private final Map<String, byte[]> synced = new HashMap<>();

    CrashImages(Path folder, Supplier<T> promised) throws IOException {
        this.folder = folder;
        this.promised = promised;
        for (Path segment : TestLog.segmentsIn(folder)) {
            String name = segment.getFileName().toString();
            synced.put(name, contentsOf(name));
        }
        WatchedFiles.watch(this);
        // Nothing else in the JDK tells of a file's opening, renaming or deletion before it happens.
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(Permission permission) {
                if (permission.getName().startsWith(folder.toString())
                        && permission.getActions().matches("write|delete")) {
                    take();
                }
            }
        });
    }

    Set<Image<T>> all() {
        return images;
    }

    @Override
    public void wrote(Path file) {
        take();
    }

    @Override
    public synchronized void synced(Path file) throws IOException {
        String name = file.getFileName().toString();
        synced.put(name.replace(".tmp", ""), contentsOf(name));
        take();
    }

    @Override
    public void close() {
        System.setSecurityManager(null);
        WatchedFiles.watch(file -> {});
        take();
    }

    private synchronized void take() {
        Map<String, byte[]> killed = new TreeMap<>();
        Map<String, byte[]> unpowered = new TreeMap<>();
        Map<String, byte[]> torn = new TreeMap<>();
        for (String name : folder.toFile().list((parent, file) -> !file.matches("lock|reserve"))) {
            byte[] contents = contentsOf(name);
            byte[] safe = name.matches(".*\\.mv(\\.tmp)?")
                    ? synced.getOrDefault(name.replace(".tmp", ""), new byte[0])
                    : contents;
            killed.put(name, contents);
            unpowered.put(name, safe);
            torn.put(name, safe == contents ? contents : tear(safe, contents));
        }
        T now = promised.get();
        images.add(new Image<>(killed, now));
        images.add(new Image<>(unpowered, now));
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
