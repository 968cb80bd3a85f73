package dev.cistern.reader.postgres.connection;

import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;

/** The names of a store's slot and publications. Unless the slot is named, they contain the log's id, so no two stores clash. */
public record ObjectNames(String slot, String publication) {
    public static final Setting<String> SLOT = new Setting<>(
            "slot",
            null,
            "The name of the replication slot, for a manager such as Patroni; by default derived from the id of the store's log",
            text -> {
                if (!text.matches("[a-z0-9_]{1,63}")) {
                    throw new IllegalArgumentException("1 to 63 of a-z, 0-9 and _");
                }
                return text;
            });

    public static ObjectNames of(Source source, String logId) {
        String derived = "cistern_" + logId.replaceAll("[^a-z0-9]", "");
        return new ObjectNames(source.settings().find(SLOT).orElse(derived), derived);
    }

    /** The publication for tables without a replica identity. */
    public String insertsPublication() {
        return publication + "_inserts";
    }

    public String dropPublications() {
        return "DROP PUBLICATION IF EXISTS " + publication() + ", " + insertsPublication();
    }
}
