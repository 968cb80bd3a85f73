package dev.cistern.reader.postgres.server;

/** What a store makes in its source is named after its log, so no two stores or installations clash. */
public record Names(String slot) {
    public static Names of(String logId) {
        return new Names("cistern_" + logId.replaceAll("[^a-z0-9]", ""));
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
