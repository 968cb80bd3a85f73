package dev.cistern.runtime.lifecycle;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.cluster.Replica;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of a capture or a delivery.
 *
 * @param error the cause and the remedy; null unless there is a problem to report
 */
public record RunStatus(StoreState state, @Nullable String error) {
    public static final RunStatus STARTING = new RunStatus(StoreState.STARTING, null);
    public static final RunStatus RUNNING = new RunStatus(StoreState.RUNNING, null);
    public static final RunStatus STOPPED = new RunStatus(StoreState.STOPPED, null);

    public static RunStatus waiting(CisternException missing) {
        return new RunStatus(StoreState.WAITING, missing.getMessage());
    }

    /** The status of a store and of its sinks on a member that does not lead it. */
    public static RunStatus standingBy(Optional<Replica> replica) {
        return replica.flatMap(Replica::problem).map(RunStatus::waiting).orElse(STARTING);
    }

    public static RunStatus failed(@Nullable String error) {
        return new RunStatus(StoreState.FAILED, error);
    }

    /** A transient failure is retried. Any other failure waits for an administrator. */
    public static RunStatus of(CisternException failure) {
        boolean isTransient = failure.kind() == CisternException.Kind.TRANSIENT;
        return new RunStatus(isTransient ? StoreState.RETRYING : StoreState.FAILED, failure.getMessage());
    }
}
