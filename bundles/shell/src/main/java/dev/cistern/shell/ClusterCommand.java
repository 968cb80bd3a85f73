package dev.cistern.shell;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.ClusterStatus;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Shows the cluster. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "cluster",
        description = "Shows the cluster's members, each store's leader and each copy's lag")
public final class ClusterCommand extends CdcCommand {
    @Override
    protected void run() {
        ClusterStatus cluster = admin.cluster().status();
        if (json || cluster.members().isEmpty()) {
            print(cluster, requireNonNullElse(cluster.error(), "This installation is a single machine."));
            return;
        }
        printList(
                cluster.members(),
                List.of("Member", "Address", "State", "Leads", "Largest lag"),
                member -> List.of(
                        member.name() + (member.name().equals(cluster.node()) ? " (this one)" : ""),
                        member.address(),
                        member.state(),
                        member.replicas().stream()
                                .filter(replica -> replica.role() == ClusterStatus.Role.LEADER)
                                .map(ClusterStatus.ReplicaStatus::store)
                                .collect(Collectors.joining(", ")),
                        member.replicas().stream()
                                .mapToLong(ClusterStatus.ReplicaStatus::lag)
                                .max()
                                .orElse(0)));
        if (cluster.members().stream().anyMatch(member -> !member.replicas().isEmpty())) {
            Terminal.print("");
            Terminal.printTable(
                    List.of("Store", "Member", "Role", "Next offset", "Lag"),
                    cluster.members().stream()
                            .flatMap(member -> member.replicas().stream()
                                    .<List<?>>map(replica -> List.of(
                                            replica.store(),
                                            member.name(),
                                            replica.role(),
                                            replica.nextOffset(),
                                            replica.lag())))
                            .sorted(Comparator.comparing(row -> row.get(0).toString())));
        }
        for (ClusterStatus.MemberStatus member : cluster.members()) {
            printProblems(member.name(), member.error(), List.of());
            member.replicas()
                    .forEach(replica ->
                            printProblems(replica.store() + " on " + member.name(), replica.error(), List.of()));
        }
    }
}
