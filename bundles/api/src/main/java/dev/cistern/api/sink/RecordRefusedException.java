package dev.cistern.api.sink;

import dev.cistern.api.CisternException;

/** A record that a target cannot take. All before it is still delivered, and then the sink fails. */
public final class RecordRefusedException extends CisternException {
    private final long offset;

    public RecordRefusedException(long offset, String reason, String remedy) {
        super(Kind.FATAL, reason, remedy);
        this.offset = offset;
    }

    /** For a failure that came of one record. */
    public static RecordRefusedException of(long offset, CisternException failure) {
        RecordRefusedException refusal = new RecordRefusedException(offset, failure.reason(), failure.remedy());
        refusal.initCause(failure);
        return refusal;
    }

    public long offset() {
        return offset;
    }
}
