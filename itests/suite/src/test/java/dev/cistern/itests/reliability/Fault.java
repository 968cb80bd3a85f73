package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** What can go wrong. Each leaves all able to run again, and none touches a store. */
enum Fault {
    KILL {
        @Override
        void strike(Rig rig, Random random) {
            rig.cistern.kill();
            rig.cistern.start();
        }
    },
    KILL_WHILE_STARTING {
        @Override
        void strike(Rig rig, Random random) {
            rig.cistern.kill();
            rig.cistern.launch();
            Await.pause(Duration.ofMillis(random.nextInt(6000)));
            KILL.strike(rig, random);
        }
    },
    RESTART {
        @Override
        void strike(Rig rig, Random random) {
            rig.cistern.stop();
            rig.cistern.start();
        }
    },
    POWER_CUT {
        @Override
        void strike(Rig rig, Random random) {
            rig.cistern.kill();
            rig.volume.cutPower();
            rig.cistern.start();
        }
    },
    FULL_DISK {
        @Override
        void strike(Rig rig, Random random) {
            rig.volume.whileFull(() -> rig.lanes.forEach(Fault::checkServiceOnFullDisk));
        }
    },
    MYSQL_RESTART {
        @Override
        void strike(Rig rig, Random random) {
            rig.mysql.stop();
            rig.mysql.start();
        }
    },
    MYSQL_CRASH {
        @Override
        void strike(Rig rig, Random random) {
            rig.mysql.crash();
            rig.mysql.start();
        }
    },
    POSTGRES_RESTART {
        @Override
        void strike(Rig rig, Random random) {
            rig.postgres.stop();
            rig.postgres.start();
        }
    },
    POSTGRES_CRASH {
        @Override
        void strike(Rig rig, Random random) {
            rig.postgres.stopImmediately();
            rig.postgres.start();
        }
    },
    /** Once in the stream, and once more while the reader logs in and looks around. */
    CUT {
        @Override
        void strike(Rig rig, Random random) {
            for (Lane lane : rig.lanes) {
                lane.proxy().cutAfter(random.nextInt(100_000));
                lane.proxy().cutAfter(random.nextInt(HANDSHAKE_BYTES));
            }
        }
    },
    /** Neither end is told. Half strike while the reader logs in and looks around. */
    STALL {
        @Override
        void strike(Rig rig, Random random) {
            for (Lane lane : rig.lanes) {
                boolean early = random.nextBoolean();
                if (early) {
                    lane.proxy().cutAfter(random.nextInt(100_000));
                }
                lane.proxy().stallAfter(random.nextInt(early ? HANDSHAKE_BYTES : 100_000));
            }
        }
    },
    BUNDLE {
        @Override
        void strike(Rig rig, Random random) {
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
            "http");

    abstract void strike(Rig rig, Random random);

    boolean needsVolume() {
        return this == POWER_CUT || this == FULL_DISK;
    }

    private static void checkServiceOnFullDisk(Lane lane) {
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
