package dev.cistern.client;

/**
 * Thrown instead of returning a {@code gap} record, which means that changes may be missing at this offset. The
 * subscription stays usable, and the next read continues after the gap.
 */
public final class GapException extends ClientException {
    private final transient ChangeRecord gap;

    GapException(ChangeRecord gap) {
        super(
                0,
                "Changes" + (gap.table().isEmpty() ? "" : " of " + gap.table()) + " may be missing at offset "
                        + gap.offset() + ": " + gap.field("reason").orElse("")
                        + ". Catch this exception to continue, and take a snapshot of the affected tables.",
                null);
        this.gap = gap;
    }

    /** The gap record. It names a table if only one table is affected. */
    public ChangeRecord gap() {
        return gap;
    }
}
