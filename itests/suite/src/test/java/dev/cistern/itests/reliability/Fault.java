package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** What can go wrong. Each leaves all able to run again, and none repairs or restarts a store. */
enum Fault {
    KILL {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.cistern.kill();
            rig.cistern.start();
        }
    },
    KILL_WHILE_STARTING {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.cistern.kill();
            rig.cistern.launch();
            Await.pause(Duration.ofMillis(random.nextInt(6000)));
            KILL.strike(rig, random);
        }
    },
    RESTART {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.cistern.stop();
            rig.cistern.start();
        }
    },
    POWER_CUT {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.cistern.kill();
            rig.volume.cutPower();
            rig.cistern.start();
        }
    },
    FULL_DISK {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.volume.whileFull(() -> rig.lanes.forEach(Fault::checkServiceOnFullDisk));
        }
    },
    MYSQL_RESTART {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.mysql.stop();
            rig.mysql.start();
        }
    },
    MYSQL_CRASH {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.mysql.crash();
            rig.mysql.start();
        }
    },
    POSTGRES_RESTART {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.postgres.stop();
            rig.postgres.start();
        }
    },
    POSTGRES_CRASH {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.postgres.stopImmediately();
            rig.postgres.start();
        }
    },
    /** Once in the stream, and once more while the reader logs in and looks around. */
    CUT {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            for (LoadedPipeline lane : rig.lanes) {
                lane.proxy().cutAfter(random.nextInt(100_000));
                lane.proxy().cutAfter(random.nextInt(HANDSHAKE_BYTES));
            }
        }
    },
    /** Neither end is told. Half strike while the reader logs in and looks around. */
    STALL {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            for (LoadedPipeline lane : rig.lanes) {
                boolean early = random.nextBoolean();
                if (early) {
                    lane.proxy().cutAfter(random.nextInt(100_000));
                }
                lane.proxy().stallAfter(random.nextInt(early ? HANDSHAKE_BYTES : 100_000));
            }
        }
    },
    /** Another fault, while both stores copy a table and their sinks note its keys. */
    SNAPSHOT {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.lanes.forEach(LoadedPipeline::beginSnapshot);
            List<Fault> faults =
                    rig.volume == null ? List.of(KILL, CUT, SINK_CUT) : List.of(KILL, CUT, SINK_CUT, POWER_CUT);
            faults.get(random.nextInt(faults.size())).strike(rig, random);
        }
    },
    FULL_DISK_IN_SNAPSHOT {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.lanes.forEach(LoadedPipeline::beginSnapshot);
            FULL_DISK.strike(rig, random);
        }
    },
    SINK_CUT {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            rig.lanes.forEach(lane -> lane.sinkProxy().cutAfter(random.nextInt(2000)));
        }
    },
    /** A kill while settings change, and while another store is made and purged. */
    ADMINISTRATION {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            StoreClient passing = rig.cistern.api().store("passing");
            CompletableFuture<Void> administrator =
                    CompletableFuture.runAsync(() -> administer(rig, passing), task -> new Thread(task).start());
            Await.pause(Duration.ofMillis(500 + random.nextInt(2500)));
            rig.cistern.kill();
            administrator.exceptionally(cutOff -> null).join();
            rig.cistern.start();
            Await.until(
                    "the purge",
                    () -> passing.send("DELETE", "?purge=true", null).status() == 404);
        }
    },
    BUNDLE {
        @Override
        void strike(FaultEnvironment rig, Random random) {
            String bundle = "dev.cistern." + BUNDLES.get(random.nextInt(BUNDLES.size()));
            String commands = random.nextBoolean()
                    ? "bundle:update " + bundle
                    : "bundle:stop " + bundle + "\nsleep " + random.nextInt(2) + "\nbundle:start " + bundle;
            String said = rig.cistern.shell(commands);
            if (said.matches("(?s).*(Error|No matching|not found).*")) {
                throw new AssertionError(commands + " failed: " + said);
            }
        }
    };

    private static final int HANDSHAKE_BYTES = 12_000;
    private static final List<String> BUNDLES = List.of(
            "reader.mysql",
            "reader.postgres",
            "filter",
            "transactions",
            "storage.mvstore",
            "runtime",
            "formats",
            "http",
            "sink.jdbc");

    abstract void strike(FaultEnvironment rig, Random random);

    boolean needsVolume() {
        return this == POWER_CUT || this == FULL_DISK || this == FULL_DISK_IN_SNAPSHOT;
    }

    /** It goes on until Cistern no longer answers. */
    private static void administer(FaultEnvironment rig, StoreClient passing) {
        for (int round = 0; ; round++) {
            Map<String, String> change = Map.of("exclude", "none.t" + round);
            rig.lanes.forEach(lane -> lane.store().send("PATCH", "", change).ok());
            passing.put(rig.postgres.client().storeSettings(LoadedPipeline.NAMESPACE));
            Await.pause(Duration.ofMillis(200L * (round % 4)));
            passing.close();
        }
    }

    private static void checkServiceOnFullDisk(LoadedPipeline lane) {
        lane.store()
                .awaitStatus(
                        "capture to pause",
                        status -> status.path("state").asText().equals("RETRYING")
                                && status.path("error").asText().contains("is full, so capture is paused"));
        // It reads records, and commits an offset.
        lane.auditAll();
        lane.store().awaitStatus("retention to remove all that is read", status -> {
            lane.auditAll();
            return status.get("firstOffset").equals(status.get("nextOffset"));
        });
    }
}
