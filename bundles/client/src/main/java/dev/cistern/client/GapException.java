package dev.cistern.client;

/** The log says that changes may be missing here. It comes in place of that record, and the next read goes on after it. */
public final class GapException extends ClientException {
    private final transient ChangeRecord gap;

    GapException(ChangeRecord gap) {
        super(
                0,
                "Changes" + (gap.table().isEmpty() ? "" : " of " + gap.table()) + " may be missing at offset "
                        + gap.offset() + ": " + gap.field("reason").orElse("")
                        + ". Catch this to go on, and copy what is affected again.",
                null);
        this.gap = gap;
    }

    /** It names a table if only one is affected. */
    public ChangeRecord gap() {
        return gap;
    }
}
