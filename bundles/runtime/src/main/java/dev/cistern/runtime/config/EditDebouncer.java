package dev.cistern.runtime.config;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Delays an edit of a settings file until two polls in a row have read the same contents, since an editor may be
 * halfway through saving. Thread-safe.
 */
public final class EditDebouncer {
    private final Map<String, ConfigFile> lastSeen = new ConcurrentHashMap<>();

    /** Remembers a file's contents, and returns whether the previous poll saw the same. */
    public boolean isStable(String name, ConfigFile file) {
        return file.equals(lastSeen.put(name, file));
    }

    public void forget(String name) {
        lastSeen.remove(name);
    }

    public void retainOnly(Set<String> names) {
        lastSeen.keySet().retainAll(names);
    }
}
