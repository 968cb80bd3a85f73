package dev.cistern.reader.postgres.connection;

/** The names of a store's slot and publications. They contain the log's id, so no two stores clash. */
public record ObjectNames(String slot) {
    public static ObjectNames of(String logId) {
        return new ObjectNames("cistern_" + logId.replaceAll("[^a-z0-9]", ""));
    }

    public String publication() {
        return slot;
    }

    /** The publication for tables without a replica identity. */
    public String insertsPublication() {
        return slot + "_inserts";
    }

    public String dropPublications() {
        return "DROP PUBLICATION IF EXISTS " + publication() + ", " + insertsPublication();
    }
}
