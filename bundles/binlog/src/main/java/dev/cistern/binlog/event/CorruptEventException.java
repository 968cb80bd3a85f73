package dev.cistern.binlog.event;

import dev.cistern.api.CisternException;

/** Thrown when an event's bytes contradict its length, its checksum or its type's layout. */
public final class CorruptEventException extends CisternException {
    private CorruptEventException(String detail) {
        super(
                Kind.FATAL,
                "A binlog event is damaged: " + detail,
                "Check the file with mysqlbinlog --verify-binlog-checksum, then read an intact copy or start after the event");
    }

    /** Creates the exception from a clause about the event, such as "its checksum is wrong". */
    public static CorruptEventException of(String detail) {
        return new CorruptEventException(detail);
    }

    /** As {@link #of(String)}, with the message of the cause appended in parentheses. */
    static CisternException of(String detail, Exception cause) {
        return of(detail + " (" + cause.getMessage() + ")").because(cause);
    }
}
