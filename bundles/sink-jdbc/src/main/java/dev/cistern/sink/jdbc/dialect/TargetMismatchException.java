package dev.cistern.sink.jdbc.dialect;

import dev.cistern.api.CisternException;
import dev.cistern.api.sink.RecordRefusedException;

/** Something of a table that the target cannot take. Whoever knows the record turns it into a refusal. */
public final class TargetMismatchException extends RuntimeException {
    private final String reason;
    private final String remedy;

    public TargetMismatchException(String reason, String remedy) {
        super(reason);
        this.reason = reason;
        this.remedy = remedy;
    }

    /** For what concerns no record. */
    public CisternException toFatal() {
        return CisternException.fatal("The sink cannot keep its position: " + reason, remedy);
    }

    /** The subject is a table, or a row of one. */
    public RecordRefusedException toRefusal(long offset, String subject) {
        return new RecordRefusedException(
                offset, "Cannot copy " + subject + " at offset " + offset + ": " + reason, remedy);
    }
}
