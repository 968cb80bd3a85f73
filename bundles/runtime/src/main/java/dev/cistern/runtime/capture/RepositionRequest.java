package dev.cistern.runtime.capture;

import dev.cistern.api.CisternException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * An administrator's request to move capture to another source position. A single attempt either carries it out or
 * refuses it, so it is never retried. Thread-safe.
 */
public final class RepositionRequest {
    private static final long TIMEOUT_SECONDS = 60;

    private final String target;
    private final CompletableFuture<Optional<CisternException>> refusal = new CompletableFuture<>();

    public RepositionRequest(String target) {
        this.target = target;
    }

    public String target() {
        return target;
    }

    boolean isPending() {
        return !refusal.isDone();
    }

    void succeed() {
        refusal.complete(Optional.empty());
    }

    /** Returns false if the request has already succeeded or been refused. */
    public boolean refuse(CisternException failure) {
        return refusal.complete(Optional.of(failure));
    }

    /** Waits for the outcome, and throws the refusal if there is one. A timeout returns normally. */
    public void await() {
        refusal.copy()
                .completeOnTimeout(Optional.empty(), TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join()
                .ifPresent(failure -> {
                    throw failure.kind() == CisternException.Kind.FATAL
                            ? failure.as(CisternException.Kind.CONFLICT)
                            : failure;
                });
    }
}
