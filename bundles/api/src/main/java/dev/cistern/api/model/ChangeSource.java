package dev.cistern.api.model;

/** The changes of one committed transaction, which may be far larger than memory. */
@FunctionalInterface
public interface ChangeSource {
    /** Passes each change to the sink in log order, on the calling thread. Call it at most once. */
    void drainTo(ChangeSink sink);
}
