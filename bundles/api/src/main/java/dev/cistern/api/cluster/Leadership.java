package dev.cistern.api.cluster;

/** The right to run a store's capture and sinks, for one period. Thread-safe. */
public interface Leadership {
    /** The leadership of a single machine, which never ends. */
    Leadership SOLE = new Leadership() {
        @Override
        public boolean isHeld() {
            return true;
        }

        @Override
        public void confirm() {}
    };

    /** Returns whether a majority has followed this member so recently that it can have elected no other. It does not wait. */
    boolean isHeld();

    /** Asks a majority, and fails with a transient failure unless it still follows this member. */
    void confirm();
}
