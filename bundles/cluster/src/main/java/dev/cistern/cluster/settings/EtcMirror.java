package dev.cistern.cluster.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.common.files.LocalFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the shared files in {@code etc/} equal to the cluster's, and finds the edits that an administrator has made here. A file
 * that the cluster never had is renamed, not deleted. Not thread-safe.
 */
final class EtcMirror {
    private static final Logger LOG = LoggerFactory.getLogger(EtcMirror.class);

    private final Path etc;
    private final Consumer<String> onChange;

    /** Holds the id of the cluster whose files these are. Without it, they are a single machine's, and are imported. */
    private final Path marker;

    /** The edits that the last search saw. The next must see the same, since an editor may be halfway through saving. */
    private Map<String, String> seenEdits = Map.of();

    /** What each declared file held when it was last shared. Members with different declarations would otherwise take turns forever. */
    private final Map<String, String> sharedDeclarations = new HashMap<>();

    /** {@code onChange} gets the name of each file that this class changes. */
    EtcMirror(Path etc, Consumer<String> onChange) {
        this.etc = etc;
        this.onChange = onChange;
        marker = etc.resolve("cistern.cluster");
    }

    boolean belongsTo(UUID cluster) {
        return read(marker).equals(Optional.of(SharedFiles.encode(markerOf(cluster))));
    }

    void markAsOf(UUID cluster) {
        LocalFiles.write(marker, markerOf(cluster));
    }

    SortedMap<String, String> readAll() {
        SortedMap<String, String> files = new TreeMap<>();
        LocalFiles.list(etc).stream()
                .filter(SharedFiles::isShared)
                .forEach(name -> read(etc.resolve(name)).ifPresent(contents -> files.put(name, contents)));

        return files;
    }

    /** Applies the difference between two states of the cluster's files. */
    void apply(Map<String, String> before, Map<String, String> after) {
        // Metadata goes first, so that a store is never seen with settings but without its log's id.
        for (String name : Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList()) {
            if (!Objects.equals(before.get(name), after.get(name))) {
                replace(name, before.get(name), after.get(name));
            }
        }
    }

    /** Sets aside the files that the cluster does not have. */
    void dropUnknown(Map<String, String> shared) {
        readAll().keySet().stream()
                .filter(name -> !shared.containsKey(name))
                .forEach(name -> replace(name, null, null));
    }

    /** Restores the files that are missing, and those that only Cistern may write. Returns the finished edits of the others. */
    List<Change> findEdits(Map<String, String> shared) {
        Map<String, String> own = readAll();
        Map<String, String> edits = new HashMap<>();
        for (String name : Stream.concat(own.keySet().stream(), shared.keySet().stream())
                .distinct()
                .toList()) {
            String contents = own.get(name);
            if (contents != null && contents.equals(shared.get(name))) {
                sharedDeclarations.put(name, contents);
            } else if (contents == null || !SharedFiles.isEditable(name)) {
                replace(name, null, shared.get(name));
            } else if (!(isDeclared(name) && contents.equals(sharedDeclarations.get(name)))
                    && SharedFiles.decode(contents).length <= LocalFiles.MAX_SETTINGS_BYTES) {
                edits.put(name, contents);
            }
        }
        List<Change> finished = edits.entrySet().stream()
                .filter(edit -> edit.getValue().equals(seenEdits.get(edit.getKey())))
                .<Change>map(edit -> new Change.EditFile(edit.getKey(), edit.getValue(), shared.get(edit.getKey())))
                .toList();
        seenEdits = edits;
        return finished;
    }

    /** {@code expected} is what the file holds unless somebody has changed it here. */
    private void replace(String name, @Nullable String expected, @Nullable String contents) {
        Path file = etc.resolve(name);
        if (!SharedFiles.isShared(name) || isDeclared(name)) {
            return;
        }
        Optional<String> own = read(file);
        if (!own.equals(Optional.ofNullable(contents))) {
            own.filter(unshared -> !unshared.equals(expected)).ifPresent(unshared -> {
                LocalFiles.write(etc.resolve(name + ".replaced"), SharedFiles.decode(unshared));
                LOG.warn("{} differed from the cluster's, and is kept as {}.replaced", file, name);
            });
            if (contents == null) {
                LocalFiles.delete(file);
            } else {
                LocalFiles.write(file, SharedFiles.decode(contents));
            }
        }
        onChange.accept(name);
    }

    /** A deployment provides a file that is a link or is read-only, and Cistern never changes it. */
    private boolean isDeclared(String name) {
        Path file = etc.resolve(name);
        return Files.isSymbolicLink(file) || (Files.exists(file) && !Files.isWritable(file));
    }

    private static byte[] markerOf(UUID cluster) {
        return ("# Written by Cistern: the cluster that shares the stores' and sinks' files here.\n" + cluster + "\n")
                .getBytes(UTF_8);
    }

    private static Optional<String> read(Path file) {
        return LocalFiles.read(file).map(SharedFiles::encode);
    }
}
