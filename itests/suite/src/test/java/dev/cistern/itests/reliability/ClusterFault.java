package dev.cistern.itests.reliability;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.TestCluster.Node;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** The faults that {@link ClusterTorture} injects. Each restarts the processes that it stops, and repairs nothing else. */
enum ClusterFault {
    KILL_ONE {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            victim.cistern().kill();
            victim.cistern().launch();
            environment.cluster.avoid(List.of(victim));
            victim.cistern().awaitHealth();
        }
    },
    KILL_ONE_AND_WAIT {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            victim.cistern().kill();
            environment.awaitTakeoverFrom(victim);
            environment.cluster.restart(List.of(victim));
        }
    },
    /** The survivor must say why capture waits, and still serve what it has. */
    KILL_TWO {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node survivor = environment.victim(random);
            List<Node> victims = environment.cluster.membersExcept(survivor);
            victims.forEach(node -> node.cistern().kill());
            StoreClient store = survivor.api().store("mysql");
            JsonNode status = store.awaitStatus(
                    "no majority", now -> now.path("error").asText().contains("There is no majority"));
            store.get("/records?limit=1&from=" + status.get("firstOffset")).ok();
            environment.cluster.restart(victims);
        }
    },
    /** Where volumes can be mounted, all that was not synced is lost as well. */
    KILL_ALL {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            List<Node> all = environment.cluster.members();
            all.forEach(node -> node.signal("STOP"));
            all.forEach(node -> node.cistern().kill());
            all.forEach(node ->
                    Optional.ofNullable(environment.volumes.get(node.name())).ifPresent(LoopbackVolume::cutPower));
            environment.cluster.restart(all);
        }
    },
    RESTART {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            victim.cistern().stop();
            environment.awaitTakeoverFrom(victim);
            environment.cluster.restart(List.of(victim));
        }
    },
    FREEZE {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            victim.signal("STOP");
            environment.awaitTakeoverFrom(victim);
            victim.signal("CONT");
        }
    },
    /** The member wakes up before, during or just after the election. */
    FREEZE_BRIEFLY {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            victim.signal("STOP");
            pause(random);
            victim.signal("CONT");
        }
    },
    /** The member still reaches the sources and the targets, and clients still reach it. */
    ISOLATE {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            environment.cluster.avoid(environment.cluster.membersExcept(victim));
            Await.pause(Duration.ofMillis(400));
            environment.cluster.isolate(victim, true);
            environment.awaitTakeoverFrom(victim);
            environment.cluster.isolate(victim, false);
        }
    },
    /** One member can only send, or only receive. */
    PARTITION_ONE_WAY {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            boolean outgoing = random.nextBoolean();
            boolean packets = random.nextBoolean();
            for (boolean dropped : List.of(true, false)) {
                for (Node other : environment.cluster.membersExcept(victim)) {
                    Node from = outgoing ? victim : other;
                    Node to = outgoing ? other : victim;
                    if (packets) {
                        environment.cluster.dropPackets(from, to, dropped);
                    } else {
                        environment.cluster.dropConnections(from, to, dropped);
                    }
                }
                if (dropped) {
                    pause(random);
                }
            }
        }
    },
    /** Two members lose each other, and the third reaches both. */
    PARTITION_TWO {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            Node other = environment.cluster.membersExcept(victim).get(random.nextInt(2));
            for (boolean dropped : List.of(true, false)) {
                environment.cluster.dropPackets(victim, other, dropped);
                environment.cluster.dropPackets(other, victim, dropped);
                if (dropped) {
                    pause(random);
                }
            }
        }
    },
    FULL_DISK {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            environment.volumes.get(victim.name()).whileFull(() -> {
                environment.awaitTakeoverFrom(victim);
                pause(random);
            });
        }
    },
    WIPED_DISK {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            victim.cistern().kill();
            victim.wipe();
            environment.cluster.avoid(List.of(victim));
            environment.cluster.restart(List.of(victim));
        }
    },
    /** The member misses more than the leader keeps in its Raft log, so it needs a snapshot. */
    LONG_OUTAGE {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            victim.cistern().kill();
            environment.awaitTakeoverFrom(victim);
            String table = LoadedPipeline.NAMESPACE + ".passing_noise";
            environment
                    .mysql
                    .client()
                    .execute(
                            "CREATE TABLE " + table + " (id INT PRIMARY KEY, noise BLOB)",
                            "SET cte_max_recursion_depth = 30000",
                            "INSERT INTO " + table
                                    + " WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000) SELECT i, CONCAT(RANDOM_BYTES(1024), RANDOM_BYTES(1024), RANDOM_BYTES(1024)) FROM n",
                            "INSERT INTO " + table + " SELECT -id, REVERSE(noise) FROM " + table + " WHERE id <= 1000",
                            "DROP TABLE " + table);
            environment.cluster.restart(List.of(victim));
        }
    },
    /** A fourth member joins, and another leaves. */
    REPLACE_MEMBER {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            Node victim = environment.victim(random);
            Node spare = environment.cluster.spare();
            environment.cluster.avoid(List.of(spare));
            environment.cluster.add(spare);
            environment.cluster.awaitAllUp().avoid(List.of(victim));
            environment.cluster.remove(victim);
        }
    },
    /** A snapshot's records cannot be read from the source again, so a record that was shown too early changes. */
    ISOLATE_IN_SNAPSHOT {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            environment.pipelines.forEach(LoadedPipeline::beginSnapshot);
            ISOLATE.inject(environment, random);
        }
    },
    /** Injects another fault while both stores take a snapshot. */
    SNAPSHOT {
        @Override
        void inject(ClusterEnvironment environment, Random random) {
            environment.pipelines.forEach(LoadedPipeline::beginSnapshot);
            (random.nextBoolean() ? KILL_ONE : FREEZE).inject(environment, random);
        }
    };

    abstract void inject(ClusterEnvironment environment, Random random);

    /** Pauses for about an election timeout, or somewhat longer. */
    private static void pause(Random random) {
        Await.pause(Duration.ofMillis(1500 + random.nextInt(4000)));
    }
}
