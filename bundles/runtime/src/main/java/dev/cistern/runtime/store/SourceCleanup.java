package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.runtime.capture.Primary;
import dev.cistern.runtime.config.EtcFiles;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.lifecycle.BackgroundTask;
import dev.cistern.runtime.services.ServiceSet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops what deleted stores have left in their sources, such as replication slots. Each leftover stays listed, also
 * across restarts, and is retried until its source can be reached. Thread-safe.
 */
final class SourceCleanup {
    private static final Logger LOG = LoggerFactory.getLogger(SourceCleanup.class);
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(15);

    private static final class Leftover {
        final SourceClaim claim;
        final BackgroundTask retries = new BackgroundTask();
        volatile String reason = "";

        Leftover(SourceClaim claim) {
            this.claim = claim;
        }

        String warning() {
            return "What the deleted store created in its source is still there, and Cistern keeps trying to drop it. "
                    + reason;
        }
    }

    private final Path etc;
    private final Placeholders placeholders;
    private final Supplier<ServiceSet> services;
    private final Set<Leftover> leftovers = ConcurrentHashMap.newKeySet();

    SourceCleanup(Path etc, Placeholders placeholders, Supplier<ServiceSet> services) {
        this.etc = etc;
        this.placeholders = placeholders;
        this.services = services;
    }

    void load() {
        SourceClaim.allIn(etc).stream()
                .filter(SourceClaim::abandoned)
                .map(Leftover::new)
                .forEach(leftovers::add);
    }

    /** Records durably that the objects behind these claims must be dropped. */
    void add(List<SourceClaim> claims) {
        for (SourceClaim claim : claims) {
            claim.abandon().write();
            leftovers.add(new Leftover(claim));
        }
    }

    /** Drops one log's leftovers on the caller's thread, and returns a warning for each that could not be dropped. */
    List<String> releaseNow(String logId) {
        return leftovers.stream()
                .filter(leftover -> leftover.claim.logId().equals(logId))
                .flatMap(leftover -> release(leftover).stream())
                .toList();
    }

    void retry(Executor workers, Predicate<String> isBusy) {
        leftovers.stream()
                .filter(leftover -> !isBusy.test(leftover.claim.store()))
                .forEach(leftover -> leftover.retries.startIfDue(workers, () -> {
                    release(leftover);
                    return RETRY_INTERVAL;
                }));
    }

    /** Stops trying to drop a store's leftovers, and forgets them. */
    void dismiss(String store) {
        leftovers.stream()
                .filter(leftover -> leftover.claim.store().equals(store))
                .forEach(this::remove);
    }

    Set<String> stores() {
        return leftovers.stream().map(leftover -> leftover.claim.store()).collect(Collectors.toSet());
    }

    List<String> warningsOf(String store) {
        return leftovers.stream()
                .filter(leftover -> leftover.claim.store().equals(store))
                .map(Leftover::warning)
                .toList();
    }

    /** Tries to drop one leftover, and returns a warning on failure. A conflict is final, and is not retried. */
    private Optional<String> release(Leftover leftover) {
        try {
            ServiceSet present = services.get();
            Source source = StoreConfig.of(leftover.claim.settings(), placeholders, ServiceSet.NONE)
                    .source();
            ReaderProvider reader = present.reader(source.scheme())
                    .orElseThrow(() -> CisternException.retry(
                            "The reader for " + source.scheme() + ":// is not running, so nothing was dropped",
                            "Install it"));
            reader.release(Primary.find(reader, source).source(), leftover.claim.logId());
            remove(leftover);
            return Optional.empty();
        } catch (RuntimeException e) {
            CisternException failure = CisternException.of(e);
            String reason = requireNonNull(failure.getMessage());
            if (!reason.equals(leftover.reason)) {
                LOG.warn("Store {} has left something in its source: {}", leftover.claim.store(), reason);
            }
            leftover.reason = reason;
            if (failure.kind() == CisternException.Kind.CONFLICT) {
                remove(leftover);
                return Optional.of(reason);
            }
            return Optional.of(leftover.warning());
        }
    }

    private void remove(Leftover leftover) {
        EtcFiles.delete(leftover.claim.file());
        leftovers.remove(leftover);
    }
}
