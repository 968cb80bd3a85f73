package dev.cistern.api.model;

import java.util.Locale;

/** How the snapshot of one table ended, as its {@code snapshot-end} record reports. */
public enum Outcome {
    /** Every current row of the table has appeared in a {@code read} or a change since the {@code snapshot-begin}. */
    DONE,
    /** The snapshot was abandoned, and a new snapshot of the table follows. */
    RESTARTED,
    /** The source no longer has a table of this name, or the store no longer captures the table. */
    DROPPED,
    CANCELLED,
    FAILED;

    /** Returns the value that {@link Field#OUTCOME} holds for this outcome. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns whether a record's fields report this outcome. */
    public boolean isIn(Fields fields) {
        return fields.text(Field.OUTCOME).filter(label()::equals).isPresent();
    }
}
