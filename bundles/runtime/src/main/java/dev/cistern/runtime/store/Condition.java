package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import org.jspecify.annotations.Nullable;

/**
 * A state, and why.
 *
 * @param error null unless a person should know of a fault
 */
record Condition(StoreState state, @Nullable String error) {
    static final Condition STARTING = new Condition(StoreState.STARTING, null);
    static final Condition RUNNING = new Condition(StoreState.RUNNING, null);
    static final Condition STOPPED = new Condition(StoreState.STOPPED, null);

    static Condition waiting(CisternException missing) {
        return new Condition(StoreState.WAITING, missing.getMessage());
    }

    static Condition of(CisternException fault) {
        boolean passing = fault.kind() == CisternException.Kind.TRANSIENT;
        return new Condition(passing ? StoreState.RETRYING : StoreState.FAILED, fault.getMessage());
    }
}
