package dev.cistern.storage.mvstore.segment;

import dev.cistern.api.model.TableDefinition;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Keeps one copy of each table definition, however many logs and segments hold it. Thread-safe. */
public final class SharedDefinitions {
    private static final Map<TableDefinition, WeakReference<TableDefinition>> ALL = new WeakHashMap<>();

    private SharedDefinitions() {}

    public static synchronized TableDefinition of(TableDefinition table) {
        WeakReference<TableDefinition> known = ALL.get(table);
        TableDefinition shared = known == null ? null : known.get();
        if (shared != null) {
            return shared;
        }
        ALL.put(table, new WeakReference<>(table));
        return table;
    }
}
