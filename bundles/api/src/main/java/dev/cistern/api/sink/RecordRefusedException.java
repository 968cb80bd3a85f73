package dev.cistern.api.sink;

import dev.cistern.api.CisternException;

/** The target cannot accept one record. The runtime still delivers the records before it, and then fails the sink. */
public final class RecordRefusedException extends CisternException {
    private final long offset;

    public RecordRefusedException(long offset, String reason, String remedy) {
        super(Kind.FATAL, reason, remedy);
        this.offset = offset;
    }

    /** Attributes a failure to the record at an offset. */
    public static RecordRefusedException of(long offset, CisternException failure) {
        RecordRefusedException refused = new RecordRefusedException(offset, failure.reason(), failure.remedy());
        refused.initCause(failure);
        return refused;
    }

    public long offset() {
        return offset;
    }
}
