package dev.cistern.runtime.config;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Edits that were seen once. One counts when it is seen again, since an editor may be halfway through saving. */
public final class EditDebouncer {
    private final Map<String, ConfigFile> unsettled = new ConcurrentHashMap<>();

    public boolean hasSettled(String name, ConfigFile file) {
        return file.equals(unsettled.put(name, file));
    }

    public void forget(String name) {
        unsettled.remove(name);
    }

    public void keepOnly(Set<String> names) {
        unsettled.keySet().retainAll(names);
    }
}
