package dev.cistern.binlog.event;

import dev.cistern.api.CisternException;

/**
 * A failure whose message starts with the binlog position at which it happened. Cursors can be nested, as when a reader
 * scans ahead for DDL, so this type tells an outer cursor not to add a second position.
 */
public final class PositionedException extends CisternException {
    public PositionedException(BinlogOffset position, CisternException failure) {
        super(failure.kind(), "At " + position + ": " + failure.reason(), failure.remedy());
        initCause(failure);
    }

    /**
     * Adds an event's position to a failure of reading or decoding that event. Transient failures, such as a lost
     * connection, are not the event's fault and are returned unchanged.
     */
    public static RuntimeException wrap(BinlogOffset position, RuntimeException failure) {
        if (failure instanceof CisternException known) {
            // A dump that starts from GTIDs has no file name until the server has sent its first rotate event.
            boolean unchanged = known instanceof PositionedException
                    || known.kind() == Kind.TRANSIENT
                    || position.file().isEmpty();
            return unchanged ? known : new PositionedException(position, known);
        }
        // Decoders do not validate each length and index, so malformed bytes surface as one of these exceptions.
        if (failure instanceof IndexOutOfBoundsException
                || failure instanceof ArithmeticException
                || failure instanceof IllegalArgumentException) {
            return new PositionedException(
                    position, CorruptEventException.of("its contents are inconsistent", failure));
        }
        return failure;
    }
}
