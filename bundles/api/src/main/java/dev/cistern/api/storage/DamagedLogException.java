package dev.cistern.api.storage;

import dev.cistern.api.CisternException;

/** A file of a log is missing, or does not hold what was written. */
public class DamagedLogException extends CisternException {
    protected DamagedLogException(String reason, String remedy) {
        super(Kind.FATAL, reason, remedy);
    }
}
