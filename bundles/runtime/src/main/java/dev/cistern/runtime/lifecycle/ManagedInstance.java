package dev.cistern.runtime.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.runtime.config.ConfigFile;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A store or a sink, as its {@link Reconciler} sees it. An instance does not react to single events. After any change
 * of a file, a service or a request, {@link #apply} works out what should be running, and starts or stops it.
 *
 * <p>Methods that change an instance run under the lock of its name. Any thread may read its status without the lock.
 */
public abstract class ManagedInstance {
    private final Logger logger = LoggerFactory.getLogger(getClass());
    private final String label;

    private volatile ConfigFile file = ConfigFile.ABSENT;
    private volatile boolean failedTransiently;
    private String loggedProblem = "";

    /** The label names the instance in the container's log, such as {@code Store shop}. */
    protected ManagedInstance(String label) {
        this.label = label;
    }

    /** The settings file as it was at the last reconciliation. */
    public final ConfigFile file() {
        return file;
    }

    /** Stops all work and closes what is open. A later reconciliation may start the instance again. */
    public abstract void close();

    /** Starts or stops whatever is needed to match {@link #file}, the metadata and the available services. */
    protected abstract void apply();

    /** Stops the instance's thread, if it has one. The supplier gives the status to show from now on. */
    protected abstract void stop(Supplier<RunStatus> reason);

    /** Whether the next poll should reconcile this instance again, although its file has not changed. */
    protected boolean shouldRetry() {
        return failedTransiently;
    }

    /** Logs a problem unless the previous reconciliation logged the same one. Null means that there is no problem. */
    protected final void logOnce(@Nullable String problem, @Nullable Throwable cause) {
        if (problem != null && !problem.equals(loggedProblem)) {
            logger.warn("{}: {}", label, problem, cause);
        }
        loggedProblem = requireNonNullElse(problem, "");
    }

    final void reconcile(ConfigFile latest) {
        file = latest;
        failedTransiently = false;
        try {
            apply();
        } catch (RuntimeException e) {
            CisternException failure = CisternException.of(e);
            logOnce(failure.getMessage(), e);
            failedTransiently = failure.kind() == CisternException.Kind.TRANSIENT;
            stop(() -> RunStatus.of(failure));
        }
    }
}
