package dev.cistern.cluster.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.cluster.transport.Member;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RosterTest {
    private static final UUID CLUSTER = new UUID(1, 1);

    @Test
    void anEmptyMemberWithAnOutdatedListAlsoAsksTheMembersThatJoinedSince() {
        Peers.Roster listed = new Peers.Roster(null, -1, members("a", "b", "c"));

        assertThat(listed.toAsk(Stream.of(reportAt(9, "a", "b", "d"), reportAt(5, "a", "b", "e"))))
                .isEqualTo(members("a", "b", "c", "d"));
    }

    @Test
    void anOlderReportBringsNoRemovedMemberBack() {
        Peers.Roster current = new Peers.Roster(CLUSTER, 9, members("a", "b", "d"));

        assertThat(current.toAsk(Stream.of(reportAt(5, "a", "b", "c")))).isEqualTo(members("a", "b", "d"));
    }

    private static MemberReport reportAt(long index, String... names) {
        return new MemberReport(members(names).get(0), CLUSTER, false, index, members(names), Map.of(), null);
    }

    private static List<Member> members(String... names) {
        return Stream.of(names)
                .map(name -> Member.parse(name + "@" + name + ".test:7000"))
                .toList();
    }
}
