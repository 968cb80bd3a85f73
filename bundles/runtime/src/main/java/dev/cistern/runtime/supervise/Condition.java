package dev.cistern.runtime.supervise;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import org.jspecify.annotations.Nullable;

/**
 * A state, and why.
 *
 * @param error null unless a person should know of a fault
 */
public record Condition(StoreState state, @Nullable String error) {
    public static final Condition STARTING = new Condition(StoreState.STARTING, null);
    public static final Condition RUNNING = new Condition(StoreState.RUNNING, null);
    public static final Condition STOPPED = new Condition(StoreState.STOPPED, null);

    public static Condition waiting(CisternException missing) {
        return new Condition(StoreState.WAITING, missing.getMessage());
    }

    public static Condition failed(@Nullable String error) {
        return new Condition(StoreState.FAILED, error);
    }

    public static Condition of(CisternException fault) {
        boolean passing = fault.kind() == CisternException.Kind.TRANSIENT;
        return new Condition(passing ? StoreState.RETRYING : StoreState.FAILED, fault.getMessage());
    }
}
