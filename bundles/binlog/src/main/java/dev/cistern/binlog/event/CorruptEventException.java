package dev.cistern.binlog.event;

import dev.cistern.api.CisternException;

/** The failures for events that cannot be what they claim to be. */
public final class CorruptEventException {
    private CorruptEventException() {}

    public static CisternException of(String how) {
        return CisternException.fatal(
                "A binlog event is damaged: " + how,
                "Check the file with mysqlbinlog --verify-binlog-checksum, and read a sound copy or start after it");
    }

    /** Gives a failure of reading or decoding an event its place. Bytes that make no sense end in these exceptions. */
    public static RuntimeException at(BinlogOffset place, RuntimeException failure) {
        if (failure instanceof CisternException known) {
            boolean placed = known.kind() == CisternException.Kind.TRANSIENT
                    || place.file().isEmpty()
                    || String.valueOf(known.getMessage()).startsWith("At ");
            return placed ? known : known.at("At " + place);
        }
        boolean nonsense = failure instanceof IndexOutOfBoundsException
                || failure instanceof ArithmeticException
                || failure instanceof IllegalArgumentException;
        return nonsense
                ? of("its contents do not add up (" + failure.getMessage() + ")")
                        .because(failure)
                        .at("At " + place)
                : failure;
    }
}
