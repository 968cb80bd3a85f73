package dev.cistern.api.model;

/** The changes of one committed transaction, which may be far larger than memory. They can be read once. */
@FunctionalInterface
public interface ChangeSource {
    /** Passes each change to the sink, in log order. */
    void drainTo(ChangeSink sink);
}
