package dev.cistern.karaf;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells from the file system's events whether the entries of one folder have changed. One thread polls it. */
final class FolderChanges implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(FolderChanges.class);

    private @Nullable WatchService service;
    private @Nullable WatchKey key;

    FolderChanges(Path folder) {
        try {
            service = folder.getFileSystem().newWatchService();
            key = folder.register(service, ENTRY_CREATE, ENTRY_MODIFY, ENTRY_DELETE);
        } catch (IOException e) {
            LOG.info("{} cannot be watched for changes, so it is polled: {}", folder, e.toString());
        }
    }

    /**
     * Whether an entry may have changed since the last call. Always true if the folder cannot be watched, as when the
     * system's limit of watches is reached. The key collects further events without being reset.
     */
    boolean poll() {
        return key == null || !key.isValid() || !key.pollEvents().isEmpty();
    }

    @Override
    public void close() throws IOException {
        if (service != null) {
            service.close();
        }
    }
}
