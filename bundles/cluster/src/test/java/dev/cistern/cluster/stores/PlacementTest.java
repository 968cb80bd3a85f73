package dev.cistern.cluster.stores;

import static dev.cistern.api.cluster.LocalNode.Readiness.CAPTURE;
import static dev.cistern.api.cluster.LocalNode.Readiness.CAPTURE_AND_SINKS;
import static dev.cistern.api.cluster.LocalNode.Readiness.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.cluster.LocalNode;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.transport.Member;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacementTest {
    @Test
    void readinessCountsBeforeKeptRowsAndThoseBeforeLoad() {
        Placement.Candidate ready = candidate(CAPTURE_AND_SINKS, 2, 8);

        assertThat(Placement.best(List.of(
                        candidate(CAPTURE, 2, 0),
                        candidate(CAPTURE_AND_SINKS, 1, 0),
                        ready,
                        candidate(CAPTURE_AND_SINKS, 2, 9))))
                .contains(ready);
    }

    @Test
    void aStoreMovesOnlyIfThatGainsSomething() {
        assertThat(Placement.reasonToMove(candidate(NONE, 0, 1), candidate(CAPTURE, 0, 9)))
                .contains(Placement.Reason.CANNOT_CAPTURE);
        assertThat(Placement.reasonToMove(candidate(CAPTURE, 0, 1), candidate(CAPTURE_AND_SINKS, 0, 9)))
                .contains(Placement.Reason.MORE_READY);
        assertThat(Placement.reasonToMove(candidate(CAPTURE, 1, 2), candidate(CAPTURE, 1, 0)))
                .contains(Placement.Reason.BALANCE);
        assertThat(Placement.reasonToMove(candidate(CAPTURE, 1, 2), candidate(CAPTURE, 1, 1)))
                .isEmpty();
        assertThat(Placement.reasonToMove(candidate(CAPTURE, 1, 9), candidate(CAPTURE, 0, 0)))
                .isEmpty();
        assertThat(Placement.reasonToMove(candidate(CAPTURE, 1, 9), candidate(NONE, 1, 0)))
                .isEmpty();
    }

    private static Placement.Candidate candidate(LocalNode.Readiness readiness, int completeTables, long load) {
        return new Placement.Candidate(
                new Member("a", "one:1"), new MemberReport.ReplicaReport(readiness, 0, completeTables, null), load);
    }
}
