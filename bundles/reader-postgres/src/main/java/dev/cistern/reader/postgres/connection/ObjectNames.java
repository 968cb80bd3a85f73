package dev.cistern.reader.postgres.connection;

/** What a store makes in its source is named after its log, so no two stores or installations clash. */
public record ObjectNames(String slot) {
    public static ObjectNames of(String logId) {
        return new ObjectNames("cistern_" + logId.replaceAll("[^a-z0-9]", ""));
    }

    public String publication() {
        return slot;
    }

    /** For tables without a replica identity. */
    public String insertsPublication() {
        return slot + "_inserts";
    }

    public String dropPublications() {
        return "DROP PUBLICATION IF EXISTS " + publication() + ", " + insertsPublication();
    }
}
