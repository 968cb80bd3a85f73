package dev.cistern.runtime.config;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Edits that were seen once. One counts when it is seen again, since an editor may be halfway through saving. */
public final class EditDebouncer {
    private final Map<String, ConfigFile> lastSeen = new ConcurrentHashMap<>();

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
