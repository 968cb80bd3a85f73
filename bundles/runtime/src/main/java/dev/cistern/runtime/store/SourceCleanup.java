package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.runtime.capture.Primary;
import dev.cistern.runtime.config.EtcFolder;
import dev.cistern.runtime.config.Placeholders;
import dev.cistern.runtime.config.SourceClaim;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.lifecycle.BackgroundTask;
import dev.cistern.runtime.services.ServiceSet;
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
        final BackgroundTask retries;
        volatile String reason = "";

        Leftover(SourceClaim claim, Duration firstTry) {
            this.claim = claim;
            retries = new BackgroundTask(firstTry);
        }

        String warning() {
            return "What the deleted store created in its source is still there, and Cistern keeps trying to drop it. "
                    + reason;
        }
    }

    private final EtcFolder etc;
    private final Placeholders placeholders;
    private final Supplier<ServiceSet> services;
    private final Set<Leftover> leftovers = ConcurrentHashMap.newKeySet();

    SourceCleanup(EtcFolder etc, Placeholders placeholders, Supplier<ServiceSet> services) {
        this.etc = etc;
        this.placeholders = placeholders;
        this.services = services;
    }

    /** Makes the list of leftovers match the files. In a cluster, the member that deleted a store gets the first try. */
    synchronized void load() {
        List<SourceClaim> abandoned = SourceClaim.allIn(etc.path()).stream()
                .filter(SourceClaim::abandoned)
                .toList();
        leftovers.removeIf(leftover -> !abandoned.contains(leftover.claim));
        Duration firstTry = etc.membership().isClustered() ? RETRY_INTERVAL : Duration.ZERO;
        abandoned.stream()
                .filter(claim -> leftovers.stream().noneMatch(known -> known.claim.equals(claim)))
                .forEach(claim -> leftovers.add(new Leftover(claim, firstTry)));
    }

    /** Records durably that the objects behind these claims must be dropped. */
    void add(List<SourceClaim> claims) {
        claims.forEach(claim -> claim.abandon().writeTo(etc));
        load();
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
        etc.delete(leftover.claim.file());
        leftovers.remove(leftover);
    }
}
