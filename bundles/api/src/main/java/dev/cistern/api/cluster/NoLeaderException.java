package dev.cistern.api.cluster;

import dev.cistern.api.CisternException;

/** A request needed a leader and found none, so it had no effect. */
public final class NoLeaderException extends CisternException {
    public NoLeaderException(String reason, String remedy) {
        super(Kind.TRANSIENT, reason, remedy);
    }
}
