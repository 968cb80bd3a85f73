package dev.cistern.api.model;

import java.util.Locale;

/** How a table's copy ended, as its {@code snapshot-end} record says. */
public enum Outcome {
    /** Every row that the table has now was in a {@code read} or a change since the {@code snapshot-begin}. */
    DONE,
    /** Another copy of the table follows. */
    RESTARTED,
    /** The source has no table of this name any more, or the store does not capture it. */
    DROPPED,
    CANCELLED,
    FAILED;

    /** The value of {@link Field#OUTCOME}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isIn(Fields fields) {
        return fields.text(Field.OUTCOME).filter(label()::equals).isPresent();
    }
}
