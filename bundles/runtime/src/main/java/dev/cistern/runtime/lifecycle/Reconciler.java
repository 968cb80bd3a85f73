package dev.cistern.runtime.lifecycle;

import dev.cistern.api.CisternException;
import dev.cistern.runtime.config.ConfigFile;
import dev.cistern.runtime.config.ConfigKind;
import dev.cistern.runtime.config.EtcFolder;
import dev.cistern.runtime.config.MisnamedFiles;
import dev.cistern.runtime.config.Secrets;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps all stores, or all sinks, in line with their settings files. The files are the source of truth: a request
 * through the API writes the file, and then takes the same path as an edit by hand.
 *
 * <p>Thread-safe. Changes to one instance run one at a time under the lock of its name, so an unresponsive server
 * delays no other instance. Look-ups take no lock.
 */
public abstract class Reconciler<T extends ManagedInstance> implements AutoCloseable {
    private final ConfigKind kind;
    private final EtcFolder folder;
    private final Path etc;
    private final MisnamedFiles misnamed;
    private final NavigableMap<String, T> instances = new ConcurrentSkipListMap<>();
    protected final NameLocks locks = new NameLocks();

    /** Edits that one poll has seen. The next poll must see the same, since an editor may be halfway through saving. */
    private final Map<String, ConfigFile> pendingEdits = new ConcurrentHashMap<>();

    private volatile boolean closed;

    protected Reconciler(ConfigKind kind, EtcFolder folder) {
        this.kind = kind;
        this.folder = folder;
        etc = folder.path();
        misnamed = new MisnamedFiles(etc, kind);
    }

    /** All instances, in the order of their names. */
    public final Collection<T> instances() {
        return instances.values();
    }

    public final Optional<T> find(String name) {
        return Optional.ofNullable(instances.get(name));
    }

    public final T get(String name) {
        return find(name)
                .orElseThrow(() -> CisternException.notFound(
                        "There is no " + kind + " named " + name, "List the " + kind + "s, or create it"));
    }

    /** Applies every settings file at once, without waiting for edits to finish. Call it at startup. */
    public void load() {
        namesOnDisk().forEach(name -> locks.run(name, () -> reload(name)));
    }

    /**
     * Polls the files once, for edits by hand and for failures to retry. It deletes no file. The changes run on the
     * workers, since applying one may wait for a server.
     */
    public void poll(Executor workers) {
        Set<String> onDisk = namesOnDisk();
        Set<String> names = new TreeSet<>(onDisk);
        names.addAll(instances.keySet());
        pendingEdits.keySet().retainAll(names);
        for (String name : names) {
            if (!locks.isBusy(name) && needsReload(name, onDisk)) {
                workers.execute(() -> refresh(name));
            }
        }
    }

    /** Applies the present files of one name at once. */
    public final void refresh(String name) {
        locks.run(name, () -> reloadOrUnload(name));
    }

    /** Creates an instance, and refuses a name that is in use. */
    public final void create(String name, Map<String, String> settings) {
        kind.checkName(name);
        locks.run(name, () -> {
            if (exists(name)) {
                checkChangeable(name);
                throw CisternException.conflict(
                        "There is already a " + kind + " named " + name, "Change its settings, or choose another name");
            }
            createOrReplace(name, settings, null);
        });
    }

    /**
     * Creates an instance, or replaces its settings. Omitted keys return to their defaults, except the password.
     *
     * @param version the version of the settings that the change is based on; null skips that check
     * @return whether the instance is new
     */
    public final boolean createOrReplace(String name, Map<String, String> settings, @Nullable String version) {
        return configure(name, version, old -> Secrets.replace(old.settings(), settings));
    }

    /** Changes some settings of an existing instance. The version is as in {@link #createOrReplace}. */
    public final void update(String name, Map<String, String> changes, @Nullable String version) {
        locks.run(name, () -> {
            get(name);
            configure(name, version, old -> {
                if (old.error() != null) {
                    throw CisternException.conflict(old.error(), "Or replace all of the " + kind + "'s settings");
                }
                return Secrets.merge(old.settings(), changes);
            });
        });
    }

    @Override
    public final void close() {
        closed = true;
        instances.keySet().forEach(name -> locks.run(name, () -> unload(name)));
    }

    /** The names that need an instance, because something of theirs is on disk. The caller may change the set. */
    protected abstract Set<String> storedNames();

    /** Whether a valid name is in use on disk, even if no instance has been loaded for it yet. */
    protected abstract boolean exists(String name);

    protected abstract T newInstance(String name);

    /** Called under the lock just before settings are written. Throws to refuse settings that are invalid. */
    protected abstract void prepareWrite(String name, Map<String, String> settings);

    /** Throws if the settings of an existing instance may no longer be changed. */
    protected void checkChangeable(String name) {}

    /** Called under the lock after an instance was reloaded or unloaded. */
    protected void afterChange(String name) {}

    /** The warning about a file that seems meant for this instance, but whose name is wrong. */
    protected final Optional<String> misnamedFileWarning(String name) {
        return misnamed.warningFor(name);
    }

    /** Reconciles the matching instances with the settings that they already have. It reads no settings file. */
    protected final void reconcileWhere(Predicate<T> affected) {
        instances.forEach((name, instance) -> {
            if (affected.test(instance)) {
                locks.run(name, () -> find(name).ifPresent(current -> current.reconcile(current.file())));
            }
        });
    }

    /** Reads a settings file and applies it, creating the instance if needed. The caller must hold the lock. */
    protected final void reload(String name) {
        if (closed) {
            throw CisternException.retry("Cistern is shutting down", "Try again once it is back");
        }
        pendingEdits.remove(name);
        instances.computeIfAbsent(name, this::newInstance).reconcile(kind.readConfig(etc, name));
        afterChange(name);
        // A concurrent close() may have missed an instance that was just created.
        if (closed) {
            unload(name);
        }
    }

    /** Reloads an instance, or unloads it if nothing of it is left on disk. The caller must hold the lock. */
    protected final void reloadOrUnload(String name) {
        if (!closed && namesOnDisk().contains(name)) {
            reload(name);
        }
        // On a member of a cluster, the reload of a purged store deletes the last of its files.
        if (closed || !namesOnDisk().contains(name)) {
            unload(name);
        }
    }

    /**
     * Closes an instance and drops it from memory. Nothing stored is deleted, not even a sink's consumer offset, so
     * files that were moved away can be put back without loss. The caller must hold the lock.
     */
    protected final void unload(String name) {
        find(name).ifPresent(ManagedInstance::close);
        instances.remove(name);
        afterChange(name);
    }

    /** Computes new settings from the current file, then checks, writes and applies them. Returns true if new. */
    private boolean configure(String name, @Nullable String version, Function<ConfigFile, Map<String, String>> change) {
        kind.checkName(name);
        return locks.call(name, () -> {
            ConfigFile old = kind.readConfig(etc, name);
            old.requireVersion(version, "the " + kind + " " + name);
            boolean isNew = !exists(name);
            if (!isNew) {
                checkChangeable(name);
            }
            kind.requireOwnFile(etc, name);
            Map<String, String> settings = change.apply(old);
            prepareWrite(name, settings);
            kind.writeConfig(folder, name, settings);
            reload(name);
            return isNew;
        });
    }

    private Set<String> namesOnDisk() {
        Set<String> names = storedNames();
        names.addAll(misnamed.refresh());
        return names;
    }

    private boolean needsReload(String name, Set<String> onDisk) {
        T instance = instances.get(name);
        ConfigFile file = kind.readConfig(etc, name);
        if (instance == null || !file.equals(instance.file())) {
            return file.equals(pendingEdits.put(name, file));
        }
        pendingEdits.remove(name);
        return !onDisk.contains(name) || instance.shouldRetry();
    }
}
