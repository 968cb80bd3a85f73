package dev.cistern.runtime.backup;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.BackupResult;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.common.files.BackupFiles;
import dev.cistern.common.files.Folders;
import dev.cistern.runtime.config.EtcFolder;
import dev.cistern.runtime.config.StoreFiles;
import dev.cistern.runtime.services.Membership;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes backups, one at a time. It copies the settings, then each store's kept rows, and then its log. Each part is thereby no newer
 * than the next, which is the order in which they recover after a crash. Thread-safe.
 */
public final class Backups {
    private final Stores stores;
    private final Path etc;
    private final Path data;
    private final ReentrantLock running = new ReentrantLock();

    public Backups(Stores stores) {
        this.stores = stores;
        etc = stores.etc().path();
        data = stores.data();
    }

    public BackupResult take(String folderName) {
        BackupFolder folder = new BackupFolder(pathOf(folderName));
        if (!running.tryLock()) {
            throw CisternException.conflict("Another backup is running", "Try again when it has ended");
        }
        try {
            Path next = folder.begin();
            try {
                requireOwnBackup(folder.path());
                return write(folder, next);
            } finally {
                folder.discardUnfinished();
            }
        } catch (IOException | UncheckedIOException e) {
            throw CisternException.conflict(
                            "The backup into " + folder.path() + " failed: " + e,
                            "Check that folder's permissions and free space. An earlier backup there is intact")
                    .because(e);
        } finally {
            running.unlock();
        }
    }

    private BackupResult write(BackupFolder folder, Path next) throws IOException {
        Path copiedEtc = next.resolve(BackupFolder.ETC);
        Files.createDirectory(next.resolve(BackupFolder.STORES));
        long bytes = copyTree(etc, copiedEtc);
        int logs = 0;
        List<String> warnings = new ArrayList<>();
        for (String name : StoreFiles.namesIn(copiedEtc, data)) {
            StoreFiles target = filesIn(next, name);
            StoreFiles previous = filesIn(folder.path(), name);
            String logId = target.readMetadata().logId();
            Optional<Store> store = stores.find(name);
            Optional<ChangeLog> log =
                    store.flatMap(Store::openLog).filter(open -> open.id().equals(logId));
            if (log.isPresent()) {
                Files.createDirectory(target.logFolder());
                bytes += store.orElseThrow()
                        .openRows()
                        .map(rows -> rows.backUp(target.rowsFolder(), previous.rowsFolder()))
                        .orElse(0L);
                bytes += log.get().backUp(target.logFolder(), previous.logFolder());
                logs++;
            } else if (!logId.isEmpty()
                    && previous.hasLog()
                    && previous.readMetadata().logId().equals(logId)) {
                bytes += shareTree(previous.logFolder(), target.logFolder());
                warnings.add("The log of " + name + " is not open, so the backup keeps its earlier copy.");
            } else if (!logId.isEmpty()) {
                warnings.add("The log of " + name + " is not open, so the backup lacks it.");
            }
        }
        return new BackupResult(folder.path().toString(), logs, folder.commit(), bytes, warnings);
    }

    /** Cistern replaces each of its files atomically, so every copy is whole. */
    private static long copyTree(Path source, Path target) throws IOException {
        long bytes = 0;
        if (Files.isDirectory(source)) {
            Files.createDirectory(target);
            for (String name : Folders.listNames(source)) {
                bytes += name.endsWith(".tmp") ? 0 : copyTree(source.resolve(name), target.resolve(name));
            }
        } else if (Files.isRegularFile(source)) {
            bytes += BackupFiles.copy(source, target);
        }
        return bytes;
    }

    private static long shareTree(Path previous, Path target) throws IOException {
        if (!Files.isDirectory(previous)) {
            return BackupFiles.share(previous, target);
        }
        Files.createDirectory(target);
        long bytes = 0;
        for (String name : Folders.listNames(previous)) {
            bytes += shareTree(previous.resolve(name), target.resolve(name));
        }
        return bytes;
    }

    /** After a machine is lost, a scheduled backup of its empty successor would otherwise wipe out the only copy. */
    private void requireOwnBackup(Path folder) {
        Set<String> names = StoreFiles.namesIn(folder.resolve(BackupFolder.ETC), folder.resolve(BackupFolder.STORES));
        Set<String> backedUp = logIdsOf(names.stream().map(name -> filesIn(folder, name)));
        if (!backedUp.isEmpty()
                && Collections.disjoint(
                        backedUp, logIdsOf(stores.instances().stream().map(Store::files)))) {
            throw CisternException.conflict(
                    folder + " holds a backup of " + String.join(", ", names)
                            + ", none of whose logs is in this installation",
                    "Restore that backup, delete it, or give another folder");
        }
    }

    private Path pathOf(String name) {
        if (!name.strip().startsWith("/") || name.contains("\0")) {
            throw CisternException.invalid(
                    "The backup needs a folder with an absolute path",
                    "Give one on Cistern's machine, such as /backup/cistern");
        }
        Path path = Path.of(name.strip()).normalize();
        if (path.startsWith(etc) || path.startsWith(data)) {
            throw CisternException.invalid(
                    path + " lies inside what is backed up", "Give a folder elsewhere, best on another disk");
        }
        return path;
    }

    private static Set<String> logIdsOf(Stream<StoreFiles> all) {
        return all.map(files -> files.readMetadata().logId())
                .filter(id -> !id.isEmpty())
                .collect(Collectors.toSet());
    }

    private static StoreFiles filesIn(Path backup, String store) {
        return new StoreFiles(
                new EtcFolder(backup.resolve(BackupFolder.ETC), Membership.SINGLE_MACHINE),
                backup.resolve(BackupFolder.STORES),
                store);
    }
}
