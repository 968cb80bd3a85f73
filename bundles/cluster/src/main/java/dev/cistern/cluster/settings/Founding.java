package dev.cistern.cluster.settings;

import dev.cistern.cluster.members.ClusterConfig;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.transport.Member;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Decides who founds a new cluster. Every listed member must answer that it has none, because an empty member cannot tell a new
 * cluster from one that it cannot reach. The founder is the first by name among those that bring logs, or else among all.
 */
final class Founding {
    private Founding() {}

    static boolean isDue(ClusterConfig config, boolean hasLogs, Function<Member, Optional<MemberReport>> reports) {
        for (Member other : config.listed()) {
            if (!other.equals(config.self())
                    && reports.apply(other)
                            .filter(report -> yields(report, config, hasLogs))
                            .isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** A member with another list might have chosen another founder. */
    private static boolean yields(MemberReport other, ClusterConfig config, boolean hasLogs) {
        return other.cluster() == null
                && Set.copyOf(other.members()).equals(Set.copyOf(config.listed()))
                && (other.hasLogs() == hasLogs
                        ? config.self().name().compareTo(other.member().name()) < 0
                        : hasLogs);
    }
}
