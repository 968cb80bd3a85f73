package dev.cistern.runtime.lifecycle;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * One reentrant lock for each name, so that work on one store or sink never waits for another one's server. A lock
 * exists only while a thread holds it or waits for it. Thread-safe.
 */
public final class NameLocks {
    private static final class Entry {
        int users;
    }

    private final Map<String, Entry> entries = new HashMap<>();

    public <T> T call(String name, Supplier<T> work) {
        Entry entry = enter(name);
        try {
            synchronized (entry) {
                return work.get();
            }
        } finally {
            leave(name, entry);
        }
    }

    public void run(String name, Runnable work) {
        call(name, () -> {
            work.run();
            return true;
        });
    }

    /** Whether a thread holds this name's lock or waits for it. */
    public synchronized boolean isBusy(String name) {
        return entries.containsKey(name);
    }

    private synchronized Entry enter(String name) {
        Entry entry = entries.computeIfAbsent(name, unused -> new Entry());
        entry.users++;
        return entry;
    }

    private synchronized void leave(String name, Entry entry) {
        if (--entry.users == 0) {
            entries.remove(name);
        }
    }
}
