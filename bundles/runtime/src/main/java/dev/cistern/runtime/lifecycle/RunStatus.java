package dev.cistern.runtime.lifecycle;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import org.jspecify.annotations.Nullable;

/**
 * A state, and why.
 *
 * @param error null unless a person should know of a fault
 */
public record RunStatus(StoreState state, @Nullable String error) {
    public static final RunStatus STARTING = new RunStatus(StoreState.STARTING, null);
    public static final RunStatus RUNNING = new RunStatus(StoreState.RUNNING, null);
    public static final RunStatus STOPPED = new RunStatus(StoreState.STOPPED, null);

    public static RunStatus waiting(CisternException missing) {
        return new RunStatus(StoreState.WAITING, missing.getMessage());
    }

    public static RunStatus failed(@Nullable String error) {
        return new RunStatus(StoreState.FAILED, error);
    }

    public static RunStatus of(CisternException failure) {
        boolean isTransient = failure.kind() == CisternException.Kind.TRANSIENT;
        return new RunStatus(isTransient ? StoreState.RETRYING : StoreState.FAILED, failure.getMessage());
    }
}
