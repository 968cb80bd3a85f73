package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A short run of {@code ./run torture}, and tests that show that its checks detect deliberate bugs. */
class TortureIT {
    @Test
    void aShortRunLosesAndChangesNothing() throws Exception {
        Torture.run(
                Map.of(
                        Fault.ADMINISTRATION,
                        1,
                        Fault.SINK_CUT,
                        1,
                        Fault.POWER_CUT,
                        1,
                        Fault.FULL_DISK_IN_SNAPSHOT,
                        1,
                        Fault.MYSQL_CRASH,
                        1,
                        Fault.POSTGRES_CRASH,
                        1,
                        Fault.CUT,
                        1),
                2);
    }

    @Test
    @Tag("slow")
    void aStorageThatDoesNotSyncIsCaught() throws Exception {
        assumeTrue(LoopbackVolume.isPossible(), "needs root on Linux");
        assertThat(Sabotage.NO_SYNC.expose(1)).containsAnyOf("is damaged", "past the end", "A consumer saw", "slot");
    }

    @Test
    @Tag("slow")
    void aPositionThatIsCommittedSeparatelyFromItsRecordsIsCaught() throws Exception {
        // The transaction that is read twice is either a row change or a DDL statement.
        assertThat(Sabotage.POSITION_APART.expose(1))
                .containsAnyOf(
                        "a row that exists",
                        "a row that does not exist",
                        "has a before image",
                        "does not match the previously known definition");
    }

    @Test
    @Tag("slow")
    void aClusterSurvivesEachKindOfFault() throws Exception {
        ClusterTorture.run(Stream.of(ClusterFault.values()).collect(Collectors.toMap(fault -> fault, fault -> 1)), 3);
    }

    @Test
    @Tag("slow")
    void aLeaderThatPublishesBeforeTheMajorityIsCaught() throws Exception {
        assertThat(Sabotage.PUBLISH_BEFORE_MAJORITY.expose(1))
                .containsAnyOf("A consumer saw", "past the end", "holds more than the log");
    }
}
