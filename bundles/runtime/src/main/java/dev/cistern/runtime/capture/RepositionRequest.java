package dev.cistern.runtime.capture;

import dev.cistern.api.CisternException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** An administrator's order to move capture. One attempt carries it out or refuses it; it outlives neither. */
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

    /** Returns false if it is too late for that. */
    public boolean refuse(CisternException failure) {
        return refusal.complete(Optional.of(failure));
    }

    /** Throws the refusal, if there is one in time. */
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
