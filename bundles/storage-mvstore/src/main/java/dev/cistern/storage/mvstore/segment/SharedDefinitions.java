package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.model.TableDefinition;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Interns table definitions, so that all logs and segments share one instance of each. Thread-safe. */
public final class SharedDefinitions {
    private static final Map<TableDefinition, WeakReference<TableDefinition>> ALL = new WeakHashMap<>();

    private SharedDefinitions() {}

    public static synchronized TableDefinition intern(TableDefinition table) {
        WeakReference<TableDefinition> known = ALL.get(table);
        TableDefinition shared = known == null ? null : known.get();
        if (shared != null) {
            return shared;
        }
        ALL.put(table, new WeakReference<>(table));
        return table;
    }
}
