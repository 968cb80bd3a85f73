package dev.cistern.runtime.cluster;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.cluster.Cluster;
import dev.cistern.api.cluster.NoLeaderException;
import dev.cistern.api.cluster.Replica;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import dev.cistern.runtime.store.Store;
import dev.cistern.runtime.store.Stores;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Decides on which member a request for a store runs. Thread-safe. */
record Router(Stores stores, Administration local) {
    private static final Duration FIRST_LEADER_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    /** Makes the files here current if a majority can be asked, and returns this member's own service. */
    Administration here() {
        cluster().ifPresent(Cluster::catchUp);
        return local;
    }

    /** Runs a request that only the store's leader can carry out. */
    <T> T onLeader(String store, Function<Administration, T> request) {
        Cluster cluster = stores.etc().membership().require().orElseThrow();
        cluster.catchUp();
        return cluster.onLeader(store, request);
    }

    /** Runs a change of settings on the store's leader, which applies it at once. A store that nobody can lead may still be changed. */
    <T> T change(String store, Function<Administration, T> request) {
        Cluster cluster = stores.etc().membership().require().orElseThrow();
        cluster.requireCurrent();
        try {
            return cluster.onLeader(store, request);
        } catch (NoLeaderException e) {
            return request.apply(local);
        }
    }

    /** Asks the store's leader, or this member if there is none or it does not answer. */
    <T> T preferLeader(String store, Function<Administration, T> query) {
        Administration own = here();
        return leaderOf(store).flatMap(leader -> ask(leader, query)).orElseGet(() -> query.apply(own));
    }

    /** Lists this member's stores or sinks, each with the status that its leader reports. Each member is asked once. */
    <T> List<T> merged(
            Function<Administration, List<T>> list, Function<T, String> name, Function<T, Optional<String>> store) {
        Map<String, List<T>> answers = new HashMap<>();
        return list.apply(here()).stream()
                .map(own -> store.apply(own)
                        .flatMap(this::leaderOf)
                        .flatMap(leader ->
                                answers
                                        .computeIfAbsent(
                                                leader,
                                                member -> ask(member, list).orElse(List.of()))
                                        .stream()
                                        .filter(theirs -> name.apply(theirs).equals(name.apply(own)))
                                        .findAny())
                        .orElse(own))
                .toList();
    }

    /**
     * Runs a request on this member's copy of a log, once that has caught up. */
    <T, E extends Exception> T onReplica(String store, Read<T, E> read) throws E {
        replicaOf(store).ifPresent(Replica::catchUp);
        return withoutCatchingUp(store, read);
    }

    /** A claim that an offset, a consumer or a store does not exist needs a majority, because another member may have served it. */
    <T, E extends Exception> T withoutCatchingUp(String store, Read<T, E> read) throws E {
        return withoutCatchingUp(store, read, read);
    }

    /** The second request runs if the first has found this member behind, once it has caught up. */
    <T, E extends Exception> T withoutCatchingUp(String store, Read<T, E> first, Read<T, E> second) throws E {
        try {
            return first.from(local);
        } catch (CisternException e) {
            boolean mayBeBehind = e instanceof OffsetOutOfRangeException range
                    ? !range.isRemoved()
                    : e.kind() == CisternException.Kind.NOT_FOUND;
            if (!mayBeBehind) {
                throw e;
            }
            cluster().ifPresent(Cluster::requireCurrent);
            replicaOf(store).ifPresent(Replica::requireCurrent);
            return second.from(local);
        }
    }

    /** Waits until a new store has a leader, so that the requests that follow its creation find it as on a single machine. */
    void awaitFirstLeader(String store) {
        long deadline = System.nanoTime() + FIRST_LEADER_TIMEOUT.toNanos();
        while (preferLeader(store, admin -> admin.status(store)).node() == null
                && System.nanoTime() < deadline
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    Optional<Replica> replicaOf(String store) {
        return stores.find(store).flatMap(Store::replica);
    }

    /** A request to this member's own service. */
    interface Read<T, E extends Exception> {
        T from(Administration local) throws E;
    }

    private Optional<Cluster> cluster() {
        return stores.etc().membership().running();
    }

    private Optional<String> leaderOf(String store) {
        return replicaOf(store).flatMap(Replica::leader);
    }

    private <T> Optional<T> ask(String member, Function<Administration, T> query) {
        try {
            return cluster().map(cluster -> query.apply(cluster.member(member)));
        } catch (CisternException e) {
            if (e.kind() != CisternException.Kind.TRANSIENT) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
