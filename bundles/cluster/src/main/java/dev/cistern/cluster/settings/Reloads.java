package dev.cistern.cluster.settings;

import dev.cistern.api.cluster.LocalNode;
import dev.cistern.cluster.members.Deadline;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the runtime apply changed files in the background, since that may wait for a server, and lets requests wait for it. Thread-safe. */
final class Reloads {
    private static final Logger LOG = LoggerFactory.getLogger(Reloads.class);

    private final LocalNode node;
    private final Executor workers;
    private final Set<CompletableFuture<?>> awaited = ConcurrentHashMap.newKeySet();

    Reloads(LocalNode node, Executor workers) {
        this.node = node;
        this.workers = workers;
    }

    /** A request that changes a file here applies it itself, so nobody needs to await that reload. */
    void start(String fileName, boolean isAwaited) {
        CompletableFuture<?> reload = CompletableFuture.runAsync(() -> node.reloadFile(fileName), workers)
                .exceptionally(failure -> {
                    LOG.debug("{} was not applied", fileName, failure);
                    return null;
                });
        awaited.removeIf(CompletableFuture::isDone);
        if (isAwaited) {
            awaited.add(reload);
        }
    }

    void await(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        awaited.forEach(deadline::await);
    }
}
